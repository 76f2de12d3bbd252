package dev.hindsight.model;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What committed, and in which order, decoded from PostgreSQL's write-ahead log. It owes nothing to
 * Hindsight, and knows the outcome of a commit whose client never heard it.
 */
final class CommitLog {
  /** A row is its columns that are not NULL. */
  sealed interface Change {
    Table table();
  }

  record Inserted(Table table, Map<String, String> row) implements Change {}

  record Deleted(Table table, Map<String, String> row) implements Change {}

  record Truncated(Table table) implements Change {}

  record ColumnFilled(Table table, String column, String value) implements Change {}

  record ColumnDropped(Table table, String column) implements Change {}

  record Commit(long xid, Instant at, List<Change> changes) {}

  private static final Pattern ROW_CHANGE = Pattern.compile("table (.*?): ([A-Z]+): (.*)");
  private static final Pattern CELL =
      Pattern.compile("(\\w+)\\[[^]]+]:(?:'((?:[^']|'')*)'|(\\S+))");
  private static final Pattern MESSAGE = Pattern.compile("message: .* content:(\\w+) (\\w+) ?(.*)");
  private static final Pattern COMMIT = Pattern.compile("COMMIT (\\d+) \\(at (\\S+) (\\S+)\\)");

  private CommitLog() {}

  static void start(Connection direct) throws SQLException {
    Sql.run(
        direct, "SELECT pg_create_logical_replication_slot(current_database(), 'test_decoding')");
  }

  /** The log has no rows for DDL, so a migration says in its transaction what it did to them. */
  static String logFilled(Table table, String column, int value) {
    return message(table + " " + column + " " + value);
  }

  static String logDropped(Table table, String column) {
    return message(table + " " + column);
  }

  /** Waits until the transactions that lost their clients have ended, one way or the other. */
  static void awaitQuiet(Connection direct) throws SQLException {
    Await.condition(
        direct,
        "NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database()"
            + " AND backend_type = 'client backend' AND state <> 'idle' AND pid <> pg_backend_pid())");
  }

  static List<Commit> read(Connection direct) throws SQLException {
    // Only what has been flushed is decoded.
    Sql.run(
        direct,
        "SET TimeZone = 'UTC'",
        "SET synchronous_commit = on",
        "SELECT pg_logical_emit_message(true, 'flush', '')");
    List<Commit> commits = new ArrayList<>();
    List<Change> changes = new ArrayList<>();
    try (Statement statement = direct.createStatement();
        ResultSet lines =
            statement.executeQuery(
                "SELECT data FROM pg_logical_slot_peek_changes(current_database(), NULL, NULL,"
                    + " 'include-timestamp', 'on')")) {
      while (lines.next()) {
        Matcher commit = COMMIT.matcher(lines.getString(1));
        if (commit.matches()) {
          Instant at = OffsetDateTime.parse(commit.group(2) + "T" + commit.group(3)).toInstant();
          commits.add(new Commit(Long.parseLong(commit.group(1)), at, List.copyOf(changes)));
          changes.clear();
        } else {
          decode(lines.getString(1), changes);
        }
      }
    }
    return commits;
  }

  private static String message(String text) {
    return "SELECT pg_logical_emit_message(true, 'migration', '" + text + "')";
  }

  private static void decode(String line, List<Change> changes) {
    Matcher message = MESSAGE.matcher(line);
    if (message.matches()) {
      Table table = Table.holding(message.group(1)).orElseThrow();
      String column = Table.identity(message.group(2));
      changes.add(
          message.group(3).isEmpty()
              ? new ColumnDropped(table, column)
              : new ColumnFilled(table, column, message.group(3)));
    }
    Matcher change = ROW_CHANGE.matcher(line);
    if (!change.matches()) {
      return;
    }
    Optional<Table> found = Table.holding(change.group(1).replaceAll("^public\\.|,.*", ""));
    if (found.isEmpty()) {
      return;
    }
    Table table = found.get();
    String[] rows = change.group(3).split(" new-tuple: ", -1);
    switch (change.group(2)) {
      case "INSERT" -> changes.add(new Inserted(table, row(rows[0])));
      case "DELETE" -> changes.add(new Deleted(table, row(rows[0])));
      case "UPDATE" -> {
        changes.add(new Deleted(table, row(rows[0])));
        changes.add(new Inserted(table, row(rows[1])));
      }
      case "TRUNCATE" -> changes.add(new Truncated(table));
      default -> throw new AssertionError("Cannot decode " + line);
    }
  }

  private static Map<String, String> row(String cells) {
    Map<String, String> row = new TreeMap<>();
    for (Matcher cell = CELL.matcher(cells); cell.find(); ) {
      if (!"null".equals(cell.group(3))) {
        row.put(
            Table.identity(cell.group(1)),
            cell.group(2) == null ? cell.group(3) : cell.group(2).replace("''", "'"));
      }
    }
    return row;
  }
}
