package dev.hindsight.internal.session;

import com.google.common.collect.Maps;
import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.StoredSchema;
import dev.hindsight.internal.ddl.CommitDuties;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.recorder.RecorderCalls;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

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
  private final CounterCheck counterCheck;
  private boolean recordedEarly;
  private boolean defers;
  private boolean migrated;

  Transaction(Backend backend, Catalog catalog) {
    this.backend = backend;
    this.catalog = catalog;
    this.counterCheck = new CounterCheck(backend, catalog);
  }

  CounterCheck counterCheck() {
    return counterCheck;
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
    counterCheck.wroteHistory();
  }

  @Override
  public void started(int id) {
    started.add(id);
  }

  @Override
  public void recordNow(int id) throws SQLException {
    counterCheck.findUncapturedWrites(whole);
    if (whole.containsKey(id)) {
      backend.query(RecorderCalls.record(id, whole.getOrDefault(id, true)));
      wroteHistory();
    }
  }

  /** Call it before the plan's SQL is sent: a statement that fails may still have written. */
  void expect(Plan plan) throws SQLException {
    plan.captured().forEach(id -> whole.putIfAbsent(id, false));
    defers |= plan.defers();
    recordedEarly &= !plan.writesHistory();
    counterCheck.expect(plan);
  }

  /** Tracking may have changed, so functions may have come and gone. */
  void migrated() {
    migrated = true;
    counterCheck.migrated();
  }

  void rolledBackToSavepoint() {
    recordedEarly = false;
    counterCheck.rolledBackToSavepoint();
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
    counterCheck.findUncapturedWrites(whole);
    whole.replaceAll((id, unused) -> true);
    T result = reset.run();
    counterCheck.restart();
    return result;
  }

  boolean isEmpty() {
    return whole.isEmpty() && !counterCheck.isNeeded() && duties.isEmpty();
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
    if (counterCheck.isNeeded()) {
      // Deferred triggers would otherwise write inside COMMIT, after the recording.
      backend.query(CHECK_CONSTRAINTS);
      defers = false;
    }
    counterCheck.findUncapturedWrites(whole);
    if (migrated) {
      whole.keySet().retainAll(existing(backend, whole.keySet()));
    }
    if (whole.isEmpty()) {
      return "";
    }
    // A deferred check can wait for a lock, or reject a key, so it runs before the clock is read.
    return (defers ? CHECK_CONSTRAINTS + "; " : "")
        + counterCheck.beforeRecording()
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
}
