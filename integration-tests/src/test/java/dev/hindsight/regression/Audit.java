package dev.hindsight.regression;

import static java.util.stream.Collectors.toSet;

import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Runs VERIFY on a connection of its own. A later whole comparison would cover up a missed change,
 * so each transaction that wrote is followed by a VERIFY of the tables that the test has named
 * lately. All tables are verified before a DROP that can take any of them, and after each test.
 */
final class Audit {
  private static final int RECENT_REQUESTS = 25;
  private static final Pattern WIDE_DROP =
      Pattern.compile("(?is)\\s*DROP\\s+(SCHEMA|OWNED|.*CASCADE)");
  private static final Pattern WORD_BREAK = Pattern.compile("\\W+");

  private final Connection direct;
  private final Connection through;
  private final RunLog log;
  private final Deque<String> recent = new ArrayDeque<>();
  private final Set<String> reported = new HashSet<>();
  private String test = "";
  private String lastTransaction = "";

  Audit(Connection direct, Connection through, RunLog log) {
    this.direct = direct;
    this.through = through;
    this.log = log;
  }

  void start(String name) {
    test = name;
    recent.clear();
  }

  void before(String request, boolean idle) throws SQLException {
    if (idle && WIDE_DROP.matcher(request).lookingAt()) {
      everything();
    }
    recent.addLast(request);
    if (recent.size() > RECENT_REQUESTS) {
      recent.removeFirst();
    }
  }

  void afterTransaction() throws SQLException {
    String transaction = Sql.value(direct, "SELECT pg_snapshot_xmax(pg_current_snapshot())");
    if (!transaction.equals(lastTransaction)) {
      lastTransaction = transaction;
      Set<String> words = words(String.join(" ", recent));
      verify(
          tracked().stream().filter(table -> !Collections.disjoint(words(table), words)).toList());
    }
  }

  void everything() throws SQLException {
    verify(tracked());
  }

  private List<String> tracked() throws SQLException {
    // A prepared transaction can hold a lock that VERIFY would wait for.
    return Sql.rows(
        direct,
        """
        SELECT source FROM hindsight.tracking WHERE ended_at IS NULL AND NOT EXISTS (
          SELECT FROM pg_locks WHERE pid IS NULL AND mode = 'AccessExclusiveLock' AND relation = source)""");
  }

  static Set<String> words(String text) {
    return WORD_BREAK.splitAsStream(text.toLowerCase(Locale.ROOT)).collect(toSet());
  }

  private void verify(List<String> tables) {
    if (tables.isEmpty()) {
      return;
    }
    log.verified().add(tables.size());
    try {
      Sql.rows(through, "VERIFY SYSTEM VERSIONING " + String.join(", ", tables)).stream()
          .filter(row -> !row.endsWith("|sound|null|0"))
          .forEach(this::report);
    } catch (SQLException e) {
      report("VERIFY failed: " + e.getMessage());
    }
  }

  private void report(String finding) {
    if (reported.add(finding)) {
      log.findings().add("%s: %s\n  after: %s".formatted(test, finding, recent.peekLast()));
    }
  }
}
