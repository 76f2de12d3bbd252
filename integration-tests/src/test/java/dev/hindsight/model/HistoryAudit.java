package dev.hindsight.model;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.hindsight.model.Model.RowKey;
import dev.hindsight.model.Model.Transaction;
import dev.hindsight.model.StoredHistory.Event;
import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Holds the history against the model. Each method is one promise. */
final class HistoryAudit {
  private final List<Transaction> transactions;
  private final boolean clockBehind;
  private final Map<Long, Instant> instants = new HashMap<>();

  private HistoryAudit(List<Transaction> transactions, boolean clockBehind) {
    this.transactions = transactions;
    this.clockBehind = clockBehind;
  }

  /** Each key has the model's states and no others, and each transaction has one instant. */
  static HistoryAudit ofVersions(Connection direct) throws SQLException {
    return ofVersions(Model.replay(CommitLog.read(direct)), direct);
  }

  static HistoryAudit ofVersions(List<Transaction> transactions, Connection direct)
      throws SQLException {
    return of(transactions, direct, false);
  }

  /**
   * The same, for a clock that has been behind the history. A version may then start one tick after
   * its key's last boundary instead, so only the checks of receipts and errors can follow.
   */
  static HistoryAudit ofVersionsAheadOfTheClock(Connection direct) throws SQLException {
    return of(Model.replay(CommitLog.read(direct)), direct, true);
  }

  private static HistoryAudit of(
      List<Transaction> transactions, Connection direct, boolean clockBehind) throws SQLException {
    HistoryAudit audit = new HistoryAudit(transactions, clockBehind);
    Map<RowKey, List<Event>> stored = StoredHistory.read(direct);
    Map<RowKey, Integer> matched = new HashMap<>();
    for (Transaction transaction : transactions) {
      for (RowKey key : transaction.effects().keySet()) {
        int index = matched.merge(key, 1, Integer::sum) - 1;
        audit.match(transaction, key, stored.getOrDefault(key, List.of()), index);
      }
    }
    stored.forEach(
        (key, events) ->
            assertThat(events.subList(matched.getOrDefault(key, 0), events.size()))
                .as("Versions of %s that never committed", key)
                .isEmpty());
    return audit;
  }

  int transactions() {
    return transactions.size();
  }

  /** An instant lies between its transaction's last write and its commit. */
  HistoryAudit checkClock() {
    for (Transaction transaction : transactions) {
      assertThat(instants.get(transaction.xid()))
          .as("The instant of %s", transaction)
          .isBetween(transaction.lastWrite(), transaction.committed());
    }
    return this;
  }

  /** No instant shows a child without its parent, as no order of commits could have. */
  HistoryAudit checkOrder() {
    replay(
        (instant, state) ->
            state.forEach(
                (key, row) -> {
                  String parent = row.get("account");
                  if (parent != null && !state.containsKey(new RowKey(Table.ACCOUNT, parent))) {
                    throw new AssertionError(key + " has no parent at " + instant);
                  }
                }));
    return this;
  }

  /** What a client was told of a commit is what happened. */
  HistoryAudit checkReceipts(Journal journal) {
    Set<String> committed =
        transactions.stream()
            .flatMap(transaction -> transaction.effects().keySet().stream())
            .filter(key -> key.table() == Table.RECEIPT)
            .map(RowKey::value)
            .collect(toSet());
    assertThat(Sets.difference(journal.acknowledged(), committed))
        .as("Acknowledged but lost")
        .isEmpty();
    assertThat(Sets.intersection(journal.refused(), committed))
        .as("Refused but committed")
        .isEmpty();
    return this;
  }

  HistoryAudit checkErrors(Journal journal) {
    assertThat(journal.errors()).as("Errors that nothing explains").isEmpty();
    return this;
  }

  /** What AS OF said while the writers ran is what the model says now. */
  HistoryAudit checkAnswers(Journal journal) {
    TreeMap<Instant, List<String>> states = new TreeMap<>(Map.of(Instant.MIN, List.of()));
    replay((instant, state) -> states.put(instant, render(state, Journal.ASKED)));
    for (Journal.Answer answer : journal.answers()) {
      assertThat(answer.rows())
          .as("The answer given for %s", answer.instant())
          .containsExactlyInAnyOrderElementsOf(states.floorEntry(answer.instant()).getValue());
    }
    return this;
  }

  /** AS OF each instant, and the microsecond before it, gives the model's tables. */
  HistoryAudit checkTimeTravel(List<Connection> readers) throws SQLException {
    Map<Table, List<String>> columns = new EnumMap<>(Table.class);
    for (Table table : Table.values()) {
      columns.put(
          table,
          Sql.rows(
              readers.get(0),
              "SELECT attname FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped AND attrelid = '%s'::regclass"
                  .formatted(table)));
    }
    TreeMap<Instant, List<String>> states = new TreeMap<>();
    replay(
        (instant, state) -> {
          List<String> earlier = states.isEmpty() ? List.of() : states.lastEntry().getValue();
          states.put(instant.minus(1, ChronoUnit.MICROS), earlier);
          states.put(instant, render(state, columns));
        });
    int turn = 0;
    for (Map.Entry<Instant, List<String>> state : states.entrySet()) {
      Connection reader = readers.get(turn++ / 2 % readers.size());
      List<String> rows = new ArrayList<>(PastQuery.rows(reader, columns, state.getKey()));
      rows.sort(Comparator.naturalOrder());
      assertThat(rows).as("AS OF %s", state.getKey()).isEqualTo(state.getValue());
    }
    return this;
  }

  private void match(Transaction transaction, RowKey key, List<Event> events, int index) {
    Map<String, String> row = transaction.effects().get(key);
    if (index >= events.size() || !events.get(index).row().equals(row)) {
      throw new AssertionError(
          "Wrong or missing version: %s should become %s by %s%nbut from the state before, the history has %s"
              .formatted(
                  key,
                  row,
                  transaction,
                  events.subList(Math.max(index - 1, 0), Math.min(index + 2, events.size()))));
    }
    Instant at = events.get(index).at();
    if (clockBehind
        && index > 0
        && at.equals(events.get(index - 1).at().plus(1, ChronoUnit.MICROS))) {
      return;
    }
    if (!instants.computeIfAbsent(transaction.xid(), xid -> at).equals(at)) {
      throw new AssertionError(
          "Two instants, %s and %s, for %s"
              .formatted(instants.get(transaction.xid()), at, transaction));
    }
  }

  /** Shows the state of all tables at each instant, in time's order. */
  private void replay(BiConsumer<Instant, Map<RowKey, Map<String, String>>> observer) {
    Map<Instant, Map<RowKey, Map<String, String>>> effects = new TreeMap<>();
    for (Transaction transaction : transactions) {
      effects
          .computeIfAbsent(instants.get(transaction.xid()), instant -> new HashMap<>())
          .putAll(transaction.effects());
    }
    Map<RowKey, Map<String, String>> state = new HashMap<>();
    effects.forEach(
        (instant, rows) -> {
          state.putAll(rows);
          state.values().removeIf(Model.ABSENT::equals);
          observer.accept(instant, state);
        });
  }

  private static List<String> render(
      Map<RowKey, Map<String, String>> state, Map<Table, List<String>> columns) {
    List<String> rows = new ArrayList<>();
    state.forEach(
        (key, row) -> {
          if (columns.containsKey(key.table())) {
            rows.add(
                columns.get(key.table()).stream()
                    .map(column -> row.getOrDefault(Table.identity(column), "null"))
                    .collect(joining(" ", key.table() + " ", "")));
          }
        });
    rows.sort(Comparator.naturalOrder());
    return rows;
  }
}
