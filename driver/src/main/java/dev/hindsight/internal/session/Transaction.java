package dev.hindsight.internal.session;

import com.google.common.collect.Maps;
import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.catalog.StoredFormat;
import dev.hindsight.internal.catalog.StoredSchema;
import dev.hindsight.internal.ddl.CommitDuties;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.recorder.RecorderCalls;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the open transaction has to record. The keys themselves are in the database, where
 * savepoints undo them; this only knows which tables to ask, and asking needlessly records nothing.
 */
final class Transaction implements CommitDuties {
  private static final String CHECK_CONSTRAINTS = "SET CONSTRAINTS ALL IMMEDIATE";

  private final Backend backend;
  private final Catalog catalog;
  private final SortedMap<Integer, Boolean> whole = new TreeMap<>();
  private final Set<Integer> started = new HashSet<>();
  private final Set<Integer> retracked = new HashSet<>();
  private final Map<String, Duty> duties = new LinkedHashMap<>();
  private @Nullable String counterCheckCause;
  private boolean recordedEarly;
  private boolean merged;
  private boolean counterCheckStarted;
  private boolean defers;
  private boolean migrated;
  private boolean wroteHistory;

  Transaction(Backend backend, Catalog catalog) {
    this.backend = backend;
    this.catalog = catalog;
  }

  @Override
  public void compareWhole(int id) {
    whole.put(id, true);
    retracked.add(id);
  }

  @Override
  public void replaced(int id, int successor) {
    if (whole.getOrDefault(id, false)) {
      compareWhole(successor);
    }
  }

  @Override
  public void atCommit(String subject, Duty duty) {
    duties.put(subject, duty);
  }

  @Override
  public void wroteHistory() {
    wroteHistory = true;
  }

  @Override
  public void started(int id) {
    started.add(id);
  }

  @Override
  public void recordNow(int id) throws SQLException {
    findUncapturedWrites();
    if (whole.containsKey(id)) {
      backend.query(RecorderCalls.record(id, whole.getOrDefault(id, true)));
      wroteHistory();
    }
  }

  /** Call it before the plan's SQL is sent: a statement that fails may still have written. */
  void expect(Plan plan) throws SQLException {
    plan.captured().forEach(id -> whole.putIfAbsent(id, false));
    defers |= plan.defers();
    wroteHistory |=
        plan.sql().isChanged()
            && plan.outline().functions().stream().anyMatch(RecorderCalls::removesVersions);
    recordedEarly &= !plan.writesHistory();
    if (plan.counterCheck().isPresent()) {
      startCounterCheck(plan.counterCheck().get());
      merged |= mayMerge(plan.outline().tokens());
    }
  }

  /** From here on, PostgreSQL's row counters show writes whose keys were not captured. */
  void startCounterCheck(String cause) throws SQLException {
    if (!counterCheckStarted) {
      backend.query(catalog.schema().names().apply("SELECT hindsight.start_counter_check()"));
      counterCheckStarted = true;
    }
    counterCheckCause = cause;
  }

  /** Tracking may have changed, so functions may have come and gone. */
  void migrated() {
    migrated = true;
  }

  /** The row-counter check may have begun inside the savepoint, and gone with it. */
  void rolledBackToSavepoint() {
    counterCheckStarted = false;
    recordedEarly = false;
    // The counters keep the writes that were undone.
    wroteHistory();
  }

  /** Records now, because the transaction is about to become read-only. */
  void recordEarly() throws SQLException {
    String sql = recording();
    if (!sql.isEmpty()) {
      backend.query(sql);
    }
    recordedEarly = true;
    wroteHistory();
  }

  /** Runs RESET ALL, which wipes the captured keys and the row-counter check's baseline. */
  <T> T losingSettings(Database.Work<T> reset) throws SQLException {
    findUncapturedWrites();
    whole.replaceAll((id, unused) -> true);
    T result = reset.run();
    counterCheckStarted = false;
    if (counterCheckCause != null) {
      startCounterCheck(counterCheckCause);
    }
    return result;
  }

  boolean isEmpty() {
    return whole.isEmpty() && counterCheckCause == null && duties.isEmpty();
  }

  Set<Integer> started() {
    return started;
  }

  Set<Integer> comparedWhole() {
    return whole.containsValue(true) ? Maps.filterValues(whole, is -> is).keySet() : Set.of();
  }

  Set<Integer> retracked() {
    return retracked;
  }

  /** The statements that record the transaction, each with its semicolon. COMMIT must follow. */
  String recording() throws SQLException {
    if (recordedEarly) {
      return "";
    }
    for (Duty duty : duties.values()) {
      duty.run();
    }
    if (counterCheckCause != null) {
      // Deferred triggers would otherwise write inside COMMIT, after the recording.
      backend.query(CHECK_CONSTRAINTS);
      defers = false;
    }
    findUncapturedWrites();
    if (migrated) {
      whole.keySet().retainAll(existing(backend, whole.keySet()));
    }
    if (whole.isEmpty()) {
      return "";
    }
    // A deferred check can wait for a lock, or reject a key, so it runs before the clock is read.
    return (defers ? CHECK_CONSTRAINTS + "; " : "")
        + (merged ? "SET LOCAL hindsight.merged = true; " : "")
        + recordTables()
        + "; ";
  }

  private String recordTables() throws SQLException {
    int first = whole.firstKey();
    return whole.size() == 1
        ? RecorderCalls.record(first, whole.getOrDefault(first, true))
        : RecorderCalls.recordCommit(whole, schema());
  }

  /**
   * The catalog may not know of an upgrade in this transaction, or that a savepoint has undone one.
   */
  private StoredSchema schema() throws SQLException {
    return migrated ? StoredSchema.of(backend) : catalog.schema();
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

  /** The ids whose functions exist: a rollback or a DROP SCHEMA may have taken them. */
  static Set<Integer> existing(Database database, Set<Integer> ids) throws SQLException {
    Set<Integer> existing = new HashSet<>();
    for (int id : ids) {
      if (database.holds("to_regproc(?) IS NOT NULL", RecorderCalls.recordFunction(id))) {
        existing.add(id);
      }
    }
    return existing;
  }

  /** Marks the tables that changed without capturing their keys for a whole comparison. */
  private void findUncapturedWrites() throws SQLException {
    if (counterCheckCause == null) {
      return;
    }
    StoredSchema schema = schema();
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
                .formatted(table.text("source"), counterCheckCause));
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
        counterCheckStarted);
  }
}
