package dev.hindsight.internal.tracking;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.catalog.Tracking;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides what the rows of one restore mean to the histories. A table's rows are recorded like any
 * others, because its history may not be in the dump. If that comes after all, it takes the place
 * of the versions that the restore itself has made. It is never loaded on top of others.
 *
 * <p>The jobs of a parallel restore tell each other by advisory locks, which they hold until they
 * end.
 */
public final class DumpLoads {
  /** The second numbers of the locks, whose first stands for a history. */
  private static final int WAS_EMPTY = 1;

  private static final int LOADED = 2;
  private static final int LOADING = 3;

  /**
   * A restore makes indexes last. Until then the table is the dump's own, and so is its history.
   */
  private static final String COMPLETE =
      """
      SELECT (pg_identify_object('pg_class'::regclass, t.history, 0)).identity AS history, t.source_name
      FROM hindsight.tracking t
      WHERE t.ended_at IS NULL AND t.id > 0 AND t.key_index = hindsight.key_index(t.source, t.key_columns)
        AND EXISTS (SELECT FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
                    WHERE i.indrelid = t.history AND c.relname = t.history_index)
      """;

  private static final String MARKED =
      """
      EXISTS (SELECT FROM pg_catalog.pg_locks
              WHERE locktype = 'advisory' AND classid = hindsight.lock_key(?::regclass)::oid AND objid = ?::oid AND objsubid = 2
                AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database()))""";

  private record Mark(String key, int number) {}

  private final Database database;
  private final Set<Mark> marks = new HashSet<>();
  private final Set<String> loaded = new HashSet<>();
  private boolean checkedAll;
  private @Nullable HindsightException refusal;

  public DumpLoads(Database database) {
    this.database = database;
  }

  /** Whether the table has all that recording needs, as it has unless the dump has just made it. */
  public boolean isComplete(Tracking table) throws SQLException {
    return table.fit() != Tracking.Fit.BROKEN
        && database.first(COMPLETE + " AND t.id = ?::int", table.id()).isPresent();
  }

  /**
   * Call it in the transaction that is to load the table. Gives whether that is to record its
   * writes.
   *
   * @param planned whether its plan says so
   */
  public boolean admit(Relation table, boolean planned) throws SQLException {
    if (refusal != null) {
      throw refusal;
    }
    if (table.name().parts().get(0).equals("hindsight")) {
      requireEmptyHistories();
      return false;
    }
    if (table.historyOf().isPresent()) {
      admitHistory(table.historyOf().get());
      return false;
    }
    return table.tracking().isEmpty() || (planned && admitRows(table.tracking().get().history()));
  }

  public void finish(Database aside) throws SQLException {
    for (Mark mark : marks) {
      aside.query("SELECT pg_advisory_unlock_shared(?::int, ?::int)", mark.key(), mark.number());
    }
    marks.clear();
    loaded.clear();
    checkedAll = false;
    refusal = null;
  }

  /**
   * Once the history is there, a comparison would take the rows that are still to come for deleted.
   */
  private boolean admitRows(Name history) throws SQLException {
    database.query(
        "SELECT pg_advisory_xact_lock_shared(hindsight.lock_key(?::regclass), ?::int)",
        history,
        LOADING);
    if (database.holds(MARKED, history, LOADED)) {
      return false;
    }
    if (isEmpty(history)) {
      mark(history, WAS_EMPTY);
    }
    return true;
  }

  private void admitHistory(String source) throws SQLException {
    if (loaded.contains(source)) {
      return;
    }
    Row table =
        database
            .query(
                """
                SELECT (pg_identify_object('pg_class'::regclass, history, 0)).identity AS history, source_name
                FROM hindsight.tracking WHERE ended_at IS NULL AND source_name = ?""",
                source)
            .get(0);
    Name history = OptionRules.name(table.text("history"), 2);
    database.query(
        "SELECT pg_advisory_xact_lock(hindsight.lock_key(?::regclass), ?::int)", history, LOADING);
    if (!database.holds(MARKED, history, LOADED) && !isEmpty(history)) {
      requireMadeByRestore(table);
      database.execute("DELETE FROM " + history);
    }
    mark(history, LOADED);
    loaded.add(source);
  }

  /**
   * A dump with the rows of the schema {@code hindsight} has every history, and often starts there.
   */
  private void requireEmptyHistories() throws SQLException {
    if (checkedAll) {
      return;
    }
    for (Row table : database.query(COMPLETE + " AND has_table_privilege(t.history, 'SELECT')")) {
      Name history = OptionRules.name(table.text("history"), 2);
      if (!isEmpty(history) && !database.holds(MARKED, history, LOADED)) {
        requireMadeByRestore(table);
      }
    }
    checkedAll = true;
  }

  /** psql goes on after an error, so all later rows are refused too. */
  private void requireMadeByRestore(Row table) throws SQLException {
    if (!database.holds(MARKED, table.text("history"), WAS_EMPTY)) {
      refusal =
          Problem.WRONG_STATE.because(
              "this dump would load a second history of %s on top of the versions in %s"
                  .formatted(table.text("source_name"), table.text("history")),
              "Truncate the tables and their histories first, or restore with --clean. To load the rows alone, leave the histories and the schema hindsight out of the dump.");
      throw refusal;
    }
  }

  private boolean isEmpty(Name history) throws SQLException {
    return database.holds("has_table_privilege(?::regclass, 'SELECT')", history)
        && database.holds("NOT EXISTS (SELECT FROM " + history + ")");
  }

  private void mark(Name history, int number) throws SQLException {
    String key =
        database.query("SELECT hindsight.lock_key(?::regclass) AS key", history).get(0).text("key");
    if (marks.add(new Mark(key, number))) {
      database.query("SELECT pg_advisory_lock_shared(?::int, ?::int)", key, number);
    }
  }
}
