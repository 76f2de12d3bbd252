package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.catalog.StoredFormat;
import dev.hindsight.internal.catalog.StoredSchema;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.recorder.RecorderCalls;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's row-counter check: PostgreSQL's counts of written rows show the writes whose
 * keys were not captured.
 */
final class CounterCheck {
  private final Backend backend;
  private final Catalog catalog;
  private @Nullable String cause;
  private boolean started;
  private boolean merged;
  private boolean migrated;
  private boolean wroteHistory;

  CounterCheck(Backend backend, Catalog catalog) {
    this.backend = backend;
    this.catalog = catalog;
  }

  /** Whether some statement of the transaction may have written without capturing its keys. */
  boolean isNeeded() {
    return cause != null;
  }

  /** Call it before the plan's SQL is sent. */
  void expect(Plan plan) throws SQLException {
    wroteHistory |=
        plan.sql().isChanged()
            && plan.outline().functions().stream().anyMatch(RecorderCalls::removesVersions);
    if (plan.counterCheck().isPresent()) {
      start(plan.counterCheck().get());
      merged |= mayMerge(plan.outline().tokens());
    }
  }

  /** From here on, the counters show writes whose keys were not captured. */
  void start(String newCause) throws SQLException {
    if (!started) {
      backend.query(catalog.schema().names().apply("SELECT hindsight.start_counter_check()"));
      started = true;
    }
    cause = newCause;
  }

  /** What the recording functions must be told first: statements, each with its semicolon. */
  String beforeRecording() {
    return merged ? "SET LOCAL hindsight.merged = true; " : "";
  }

  /** Hindsight itself wrote to a history, which is no edit of it. */
  void wroteHistory() {
    wroteHistory = true;
  }

  /** Tracking may have changed, so functions may have come and gone. */
  void migrated() {
    migrated = true;
  }

  /** The check may have begun inside the savepoint, and gone with it. */
  void rolledBackToSavepoint() {
    started = false;
    // The counters keep the writes that were undone.
    wroteHistory();
  }

  /** RESET ALL has wiped the baseline. */
  void restart() throws SQLException {
    started = false;
    resume();
  }

  /** Takes a baseline again, if the last one may have gone. */
  void resume() throws SQLException {
    if (cause != null) {
      start(cause);
    }
  }

  /**
   * TRUNCATE removes rows that were committed after the snapshot, whose versions this transaction
   * can neither see nor close.
   */
  void rejectBlindTruncate() throws SQLException {
    if (!migrated && backend.holds(DatabaseFacts.FROZEN)) {
      for (Row table : uncapturedWrites(catalog.schema())) {
        if (table.flag("replaced")) {
          throw Problem.NOT_SUPPORTED.because(
              "TRUNCATE of the tracked table "
                  + table.text("source")
                  + " cannot be recorded above READ COMMITTED",
              "Use DELETE, or truncate it in autocommit or a READ COMMITTED transaction.");
        }
      }
    }
  }

  /**
   * Marks the tables that changed without capturing their keys.
   *
   * @param whole by tracking id, whether a table is to be compared whole
   */
  void findUncapturedWrites(Map<Integer, Boolean> whole) throws SQLException {
    if (cause == null) {
      return;
    }
    // The catalog may not know of an upgrade in this transaction, or that a savepoint undid one.
    StoredSchema schema = migrated ? StoredSchema.of(backend) : catalog.schema();
    if (migrated && schema.format() == StoredFormat.NONE) {
      return;
    }
    for (Row table : uncapturedWrites(schema)) {
      if (table.flag("replaced")) {
        rejectBlindTruncate();
      }
      if (!Boolean.TRUE.equals(whole.put(table.integer("id"), true))) {
        backend.warn(
            "%s was compared whole, because the keys that changed are not known after %s"
                .formatted(table.text("source"), cause));
      }
    }
  }

  private static boolean mayMerge(Tokens tokens) {
    return IntStream.range(0, tokens.size()).anyMatch(i -> tokens.is(i, "merge", "into"));
  }

  private List<Row> uncapturedWrites(StoredSchema schema) throws SQLException {
    return backend.query(
        (wroteHistory ? "SET LOCAL hindsight.history_baseline = ''; " : "")
            + schema.names().apply("SELECT * FROM hindsight.uncaptured_writes(?::boolean)"),
        started);
  }
}
