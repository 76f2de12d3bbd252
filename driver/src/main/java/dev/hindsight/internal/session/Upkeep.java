package dev.hindsight.internal.session;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.catalog.UnlistedTables;
import dev.hindsight.internal.ddl.Migrations;
import dev.hindsight.internal.ddl.SharedSchema;
import dev.hindsight.internal.ddl.Verifier;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.recorder.RecorderCalls;
import dev.hindsight.internal.session.Backend.State;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Work between the client's transactions: catching up with writes that could not be recorded as
 * they committed, and repairing what was changed directly. Its failures are only warnings.
 *
 * <p>Another process may write a table for {@link Catalog#MAX_AGE} before it learns that the table
 * is tracked. So whoever starts the tracking compares the table again once that time has passed,
 * and a writer whose statement took longer than that looks for itself.
 */
final class Upkeep {
  /** With a margin for a commit that is on its way. */
  private static final Duration UNTIL_ALL_KNOW = Catalog.MAX_AGE.plusMillis(100);

  /** Another role's backends show no times, and count as active. */
  private static final String OTHERS_ACTIVE =
      """
      EXISTS (SELECT FROM pg_catalog.pg_stat_activity
              WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
                AND (state IS DISTINCT FROM 'idle' OR state_change > now() - ?::interval))""";

  private static final String OWNS_ONE =
      "EXISTS (SELECT FROM pg_catalog.pg_class WHERE relname = ANY (?::name[]) AND pg_has_role(relowner, 'USAGE'))";

  private static final Set<StatementKind> UNNAMED_WRITES =
      Set.of(StatementKind.OPAQUE_WRITE, StatementKind.TRUNCATE, StatementKind.ROUTINE);

  private final Backend backend;
  private final Database aside;
  private final Catalog catalog;
  private final Set<Integer> started = new HashSet<>();
  private final Set<Integer> behind = new HashSet<>();
  private final Set<Integer> compared = new HashSet<>();
  private final Set<String> written = new HashSet<>();
  private final Map<Integer, TrackedTable> misfits = new HashMap<>();
  private final Set<Integer> beyondRepair = new HashSet<>();
  private @Nullable DatabaseFacts knownAtFirstWrite;
  private boolean wroteUnnamed;
  private final Set<String> unlisted = new HashSet<>();
  private final Set<Integer> altered = new HashSet<>();
  private @Nullable DatabaseFacts choresLeftUndone;
  private boolean relistFailed;
  private boolean paused;
  private boolean snapshotFollows;

  Upkeep(Backend backend, Catalog catalog) {
    this.backend = backend;
    this.aside = backend.aside();
    this.catalog = catalog;
  }

  void started(Set<Integer> ids) {
    started.addAll(ids);
  }

  /** A route that shows no keys may not have named its tables either, so they were not mended. */
  void compared(Set<Integer> ids) {
    compared.addAll(ids);
  }

  /** ADD and SET are what takes a database of format 1 to format 2. */
  void altered(Set<Integer> ids) {
    altered.addAll(ids);
  }

  /** Runs work during which nothing is repaired. */
  <T> T paused(Database.Work<T> work) throws SQLException {
    paused = true;
    try {
      return work.run();
    } finally {
      paused = false;
    }
  }

  void catchUp(Set<Integer> ids) {
    behind.addAll(ids);
  }

  void catchUpWithAll() throws SQLException {
    catalog.forget();
    DatabaseFacts overview = catalog.overview();
    catchUp(Sets.difference(overview.tracked().keySet(), overview.views()));
    compared(behind);
  }

  /** Notes what a statement writes, and what was known to be tracked when it was planned. */
  void writing(Outline outline, DatabaseFacts overview) {
    boolean unnamed =
        UNNAMED_WRITES.contains(outline.kind())
            || !Collections.disjoint(overview.routines().writing(), outline.functions())
            || (overview.outdated() && !outline.functions().isEmpty());
    if (unnamed || !outline.writes().isEmpty()) {
      outline.writes().forEach(write -> written.add(write.target().name().last()));
      wroteUnnamed |= unnamed;
      knownAtFirstWrite = knownAtFirstWrite == null ? overview : knownAtFirstWrite;
    }
  }

  private boolean mend(TrackedTable table) {
    return mend(table, true);
  }

  /**
   * Returns whether it changed anything. Inside a transaction, it waits for the end. Superseded
   * functions do a reader no harm, and replacing them would hold writers up.
   */
  boolean mend(TrackedTable table, boolean written) {
    boolean misfit =
        written ? table.needsRepair() : table.schemaMatch() != TrackedTable.SchemaMatch.EXACT;
    if (paused || table.binding() == TrackedTable.Binding.UNPROVEN) {
      return false;
    }
    if (misfit
        ? !table.repairable() || beyondRepair.contains(table.id())
        : !table.accessChanged()) {
      return false;
    }
    if (backend.state() != State.IDLE) {
      misfits.put(table.id(), table);
      return false;
    }
    boolean mended =
        repair(
            "bring the history of "
                + table.source()
                + (table.schemaMatch() == TrackedTable.SchemaMatch.EXACT && misfit
                    ? " up to date with this release"
                    : " up to date with changes made directly"),
            migrations -> {
              if (misfit) {
                migrations.repair(table);
              } else {
                aside.execute(RecorderCalls.share(table.id()));
              }
            });
    if (!mended && misfit) {
      beyondRepair.add(table.id());
    }
    return mended;
  }

  /** The same for what a restore has left undone in the schema {@code hindsight}. */
  boolean mend(DatabaseFacts overview) {
    boolean mended = false;
    if (overview.repairs().isEmpty()) {
      choresLeftUndone = null;
      return false;
    }
    if (paused || backend.state() != State.IDLE || overview.equals(choresLeftUndone)) {
      return false;
    }
    // If the next overview is the same, they were beyond this session.
    choresLeftUndone = overview;
    for (DatabaseFacts.Repair due : overview.repairs()) {
      mended |= repair(due.purpose(), unused -> aside.query(due.sql(overview.schema())));
    }
    return mended;
  }

  /**
   * Has {@code hindsight.tracking} show the tables that it does not. Their repair is a step of its
   * own.
   */
  boolean relist(DatabaseFacts overview) throws SQLException {
    UnlistedTables tables = overview.unlisted();
    if (paused || relistFailed || !tables.isRepairable()) {
      return false;
    }
    if (backend.state() != State.IDLE) {
      unlisted.addAll(tables.names());
      return false;
    }
    if (!aside.holds(OWNS_ONE, List.copyOf(tables.names()))) {
      return false;
    }
    relistFailed =
        !(tables.cause() == UnlistedTables.Cause.REBUILT
            ? repair(
                "give a table that was replaced directly its history back", Migrations::reattach)
            : repair(
                "make the schema hindsight anew", unused -> new SharedSchema(aside).install()));
    return !relistFailed;
  }

  /**
   * Repairs at once, and tries again what has failed before. It leaves the comparison to the
   * SNAPSHOT that follows, which counts what it finds.
   */
  void mendForSnapshot(Database.Work<List<TrackedTable>> tables) throws SQLException {
    beyondRepair.clear();
    relistFailed = false;
    catalog.forget();
    snapshotFollows = true;
    try {
      relist(catalog.overview());
      mend(catalog.overview());
      tables.run().forEach(this::mend);
    } finally {
      snapshotFollows = false;
    }
  }

  private interface Repair {
    void run(Migrations migrations) throws SQLException;
  }

  private boolean repair(String purpose, Repair work) {
    boolean done =
        attempt(
            purpose,
            () -> {
              // This is nobody's statement, so it must not queue long in front of other sessions.
              aside.execute("SET LOCAL lock_timeout = '2s'");
              Transaction repair = new Transaction(backend, catalog);
              work.run(new Migrations(aside, repair));
              started.addAll(repair.started());
              return snapshotFollows ? "" : repair.recording();
            });
    if (done) {
      catalog.announceChange();
    }
    return done;
  }

  /** Does what is due. The connection must be between transactions. */
  void run() {
    try {
      findNewlyTracked();
      upgrade();
      mendUnlisted();
      misfits.values().forEach(this::mend);
      if (!started.isEmpty() && aside.holds(OTHERS_ACTIVE, UNTIL_ALL_KNOW.multipliedBy(2))) {
        Uninterruptibles.sleepUninterruptibly(UNTIL_ALL_KNOW);
        behind.addAll(started);
      }
      for (int id : Transaction.existing(aside, behind)) {
        attempt(
            "catch up with writes to a tracked table", () -> RecorderCalls.compareWhole(id) + "; ");
      }
      mendCompared();
    } catch (SQLException e) {
      backend.warn("could not check for writes to catch up with: " + e.getMessage());
    } finally {
      started.clear();
      behind.clear();
      compared.clear();
      misfits.clear();
      unlisted.clear();
      altered.clear();
    }
  }

  /**
   * In a transaction of its own, because with a table's lock it could deadlock that table's
   * writers.
   */
  private void upgrade() throws SQLException {
    if (!altered.isEmpty()
        && catalog.overview().schema().isOutdated()
        && new SharedSchema(aside).mayUpgrade()
        && !Transaction.existing(aside, altered).isEmpty()) {
      repair("upgrade the schema hindsight", unused -> new SharedSchema(aside).upgrade());
    }
  }

  private void mendUnlisted() throws SQLException {
    if (!unlisted.isEmpty() && relist(catalog.overview())) {
      new Verifier(aside).called(unlisted).forEach(this::mend);
    }
  }

  private void mendCompared() throws SQLException {
    if (compared.isEmpty() || !catalog.overview().tracksAnything()) {
      return;
    }
    for (TrackedTable table : new Verifier(aside).withIds(compared)) {
      if (table.functions() == TrackedTable.Functions.FAULTY) {
        // Versions may have been missed just now, which is worth another wait for the lock.
        beyondRepair.remove(table.id());
      }
      if (table.needsRepair() && !mend(table)) {
        table.supersededWarning().ifPresent(backend::warn);
      }
    }
  }

  boolean hasRepairsDue() {
    return !unlisted.isEmpty() || !misfits.isEmpty();
  }

  /** Whether {@link #run} may need the database. */
  boolean isDue() {
    return knownAtFirstWrite != null
        || !unlisted.isEmpty()
        || !altered.isEmpty()
        || !started.isEmpty()
        || !behind.isEmpty()
        || !compared.isEmpty()
        || !misfits.isEmpty();
  }

  private void findNewlyTracked() throws SQLException {
    DatabaseFacts before = knownAtFirstWrite;
    knownAtFirstWrite = null;
    if (before != null) {
      DatabaseFacts now = catalog.overview();
      if (!now.tracked().equals(before.tracked())) {
        now.tracked()
            .forEach(
                (id, name) -> {
                  if (!before.tracked().containsValue(name)
                      && !now.views().contains(id)
                      && (wroteUnnamed || written.contains(name))) {
                    behind.add(id);
                  }
                });
      }
    }
    written.clear();
    wroteUnnamed = false;
  }

  /** Runs work in a transaction of its own. The work gives the statements to commit with. */
  private boolean attempt(String purpose, Database.Work<String> work) {
    try {
      aside.execute("BEGIN ISOLATION LEVEL READ COMMITTED");
      // A standby, or a session that must not write, leaves it to one that can.
      boolean writable = !aside.holds("current_setting('transaction_read_only')::boolean");
      aside.query((writable ? work.run() : "") + "COMMIT");
      return writable;
    } catch (SQLException e) {
      backend.warn(
          "could not "
              + purpose
              + ": "
              + String.valueOf(e.getMessage()).replaceAll("\\s*\\n\\s*", " "));
      backend.rollBack(e);
      return false;
    }
  }
}
