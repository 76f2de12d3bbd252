package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.model.CommitLog.Change;
import dev.hindsight.model.CommitLog.ColumnDropped;
import dev.hindsight.model.CommitLog.ColumnFilled;
import dev.hindsight.model.CommitLog.Commit;
import dev.hindsight.model.CommitLog.Deleted;
import dev.hindsight.model.CommitLog.Inserted;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Replays the commits on tables in memory, to find each one's net effect. */
final class Model {
  /** What stands for the row of a key that has none. */
  static final Map<String, String> ABSENT = Map.of();

  record RowKey(Table table, String value) {}

  /**
   * A commit that changed something.
   *
   * @param lastWrite when it is known to have been still writing
   */
  record Transaction(
      long xid, Instant lastWrite, Instant committed, Map<RowKey, Map<String, String>> effects) {}

  /** A key can have several rows in the midst of a transaction. */
  private final Map<RowKey, List<Map<String, String>>> rows = new HashMap<>();

  private final Map<RowKey, Map<String, String>> before = new LinkedHashMap<>();
  private final List<Transaction> transactions = new ArrayList<>();
  private long lastWrite;

  private Model() {}

  /** The transactions in the order of their commits. */
  static List<Transaction> replay(List<Commit> commits) {
    Model model = new Model();
    commits.forEach(model::apply);
    return model.transactions;
  }

  private void apply(Commit commit) {
    before.clear();
    lastWrite = 0;
    commit.changes().forEach(this::apply);
    Map<RowKey, Map<String, String>> effects = new LinkedHashMap<>();
    before.forEach(
        (key, old) -> {
          assertThat(rows.get(key))
              .as("rows that transaction %d left under %s", commit.xid(), key)
              .hasSizeLessThan(2);
          if (!row(key).equals(old)) {
            effects.put(key, row(key));
          }
        });
    if (!effects.isEmpty()) {
      Instant written = Instant.EPOCH.plus(lastWrite, ChronoUnit.MICROS);
      transactions.add(new Transaction(commit.xid(), written, commit.at(), effects));
    }
  }

  private void apply(Change change) {
    Table table = change.table();
    if (change instanceof Inserted inserted) {
      touch(new RowKey(table, table.keyOf(inserted.row()))).add(new TreeMap<>(inserted.row()));
      lastWrite = Math.max(lastWrite, Long.parseLong(inserted.row().get(Table.WRITTEN)));
    } else if (change instanceof Deleted deleted) {
      boolean found = touch(new RowKey(table, table.keyOf(deleted.row()))).remove(deleted.row());
      assertThat(found).as("the model holds the row of %s", deleted).isTrue();
    } else {
      rows.keySet().stream()
          .filter(key -> key.table() == table)
          .toList()
          .forEach(key -> applyToEveryKey(change, key));
    }
  }

  private void applyToEveryKey(Change change, RowKey key) {
    List<Map<String, String>> present = touch(key);
    if (change instanceof ColumnFilled filled) {
      present.forEach(row -> row.put(filled.column(), filled.value()));
    } else if (change instanceof ColumnDropped dropped) {
      // Losing a column is no change of a row.
      present.forEach(row -> row.remove(dropped.column()));
      before.get(key).remove(dropped.column());
    } else {
      present.clear();
    }
  }

  private List<Map<String, String>> touch(RowKey key) {
    rows.putIfAbsent(key, new ArrayList<>());
    before.computeIfAbsent(key, this::row);
    return rows.get(key);
  }

  private Map<String, String> row(RowKey key) {
    return new TreeMap<>(rows.get(key).isEmpty() ? ABSENT : rows.get(key).get(0));
  }
}
