package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.StrictMode;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.ddl.Loads;
import dev.hindsight.internal.ddl.Migrations;
import dev.hindsight.internal.ddl.SchemaTables;
import dev.hindsight.internal.ddl.Verifier;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.recorder.RecorderCalls;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/** Carries out SNAPSHOT: records what was written directly, and applies retention. */
final class SnapshotStatement {
  /** The columns of its answer, and no row. */
  static final String NO_COUNTS =
      "SELECT '' AS table_name, 0::bigint AS inserted, 0::bigint AS changed, 0::bigint AS deleted WHERE false";

  private static final int TRIES_AT_ONE_MOMENT = 3;
  private static final int PURGED_AT_ONCE = 50_000;

  /** Whoever runs it did not make the changes, and the versions should say so. */
  private static final String NAME_ACTOR =
      "SELECT set_config('hindsight.finder', 'SNAPSHOT', true)";

  /** The same for the functions of an earlier revision. */
  private static final String REPLACE_ACTOR = "SET LOCAL hindsight.actor = 'SNAPSHOT'";

  /** Like building an index, it is maintenance, and may use that much memory for its join. */
  static final String MORE_MEMORY =
      """
      SELECT set_config('work_mem', current_setting('maintenance_work_mem'), true)
      WHERE pg_size_bytes(current_setting('maintenance_work_mem')) > pg_size_bytes(current_setting('work_mem'))""";

  private final Backend backend;
  private final Session session;
  private final Verifier verifier;

  SnapshotStatement(Backend backend, Session session) {
    this.backend = backend;
    this.session = session;
    this.verifier = new Verifier(session.forCatalog(backend));
  }

  /**
   * Gives the query that answers it. As in dbt, a table that fails does not keep the others from
   * being recorded.
   */
  String run(UtilityCommand.Snapshot command) throws SQLException {
    boolean alone = backend.isImplicit();
    StringJoiner answer = new StringJoiner(", ", " UNION ALL VALUES ", "").setEmptyValue("");
    SQLException failure = null;
    if (command.tables().isEmpty()) {
      verifier.warnOfUnreadable();
    }
    List<Name> names = new ArrayList<>(command.tables());
    if (command.dryRun()) {
      previewNewTables(names, answer);
      if (names.isEmpty() && !command.tables().isEmpty()) {
        return NO_COUNTS + answer;
      }
    } else {
      session.newTables().beforeSnapshot(names);
    }
    for (TrackedTable table : command.dryRun() ? verifier.tables(names) : repairedTables(names)) {
      try {
        List<String> counts = command.dryRun() ? preview(table, alone) : record(table, alone);
        answer.add(row(table.source(), counts));
      } catch (SQLException e) {
        if (!alone || isInterruption(e)) {
          throw e;
        }
        if (failure == null) {
          failure = e;
        } else {
          failure.setNextException(e);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
    return NO_COUNTS + answer;
  }

  private static String row(Name table, List<String> counts) {
    return "(" + Quote.literal(table.toString()) + ", " + String.join(", ", counts) + ")";
  }

  /**
   * Counts the rows of the tables that it would start to track, and takes them out of the names.
   */
  private void previewNewTables(List<Name> names, StringJoiner answer) throws SQLException {
    for (Name table : SchemaTables.trackable(session.forCatalog(backend), names)) {
      String rows = backend.query("SELECT count(*) AS rows FROM " + table).get(0).text("rows");
      answer.add(row(table, List.of(rows, "0", "0")));
      for (Name name : List.copyOf(names)) {
        if (backend.holds("to_regclass(?) = ?::regclass", name, table)) {
          names.remove(name);
        }
      }
    }
  }

  private List<TrackedTable> repairedTables(List<Name> names) throws SQLException {
    session.repairs().beforeSnapshot(() -> verifier.tables(names));
    return verifier.tables(names);
  }

  /** It counts as SNAPSHOT would after a repair, which it then undoes. */
  private List<String> preview(TrackedTable table, boolean alone) throws SQLException {
    if (table.schemaMatch() == TrackedTable.SchemaMatch.EXACT
        || !table.repairable()
        || backend.holds("current_setting('transaction_read_only')::boolean")) {
      table.requireWorking();
      return verifier.drift(table);
    }
    Database.Work<List<String>> count =
        () -> {
          TrackedTable repaired = repaired(table, new Transaction(backend, session.catalog()));
          repaired.requireWorking();
          return verifier.drift(repaired);
        };
    if (!alone) {
      return backend.tentatively(count);
    }
    backend.execute("BEGIN");
    try {
      return count.run();
    } finally {
      backend.execute("ROLLBACK");
    }
  }

  /** In an open transaction, where {@link Repairs} would defer it. */
  private TrackedTable repaired(TrackedTable table, Transaction transaction) throws SQLException {
    if (table.schemaMatch() == TrackedTable.SchemaMatch.EXACT || !table.repairable()) {
      return table;
    }
    transaction.migrated();
    session.expiry().schemaChanged();
    new Migrations(backend, transaction).repair(table);
    return verifier.tables(List.of(table.source())).get(0);
  }

  /** In the client's transaction it waits for the commit, where that records its own writes. */
  private List<String> record(TrackedTable given, boolean alone) throws SQLException {
    TrackedTable table = alone ? given : repaired(given, session.transaction());
    table.requireWorking();
    List<String> counts;
    if (alone) {
      table.supersededWarning().ifPresent(backend::warn);
      counts = table.isLoading() ? new BatchedLoad(session).finish(table.id()) : recordAlone(table);
      if (counts.isEmpty()) {
        throw Problem.WRONG_STATE.because(
            "the tracking of " + table.source() + " changed during SNAPSHOT", "Run it again.");
      }
      if (table.mayHaveMissedWrites()) {
        session.repairs().checkLater(Set.of(table.id()));
      }
    } else {
      counts = verifier.drift(table);
      backend.query(NAME_ACTOR);
      if (table.isLoading()) {
        new Loads(backend, session.transaction()).finishAtCommit(table);
      }
      session.transaction().compareWhole(table.id());
    }
    backend
        .activity()
        .snapshotFound(
            table.source().toString(),
            Long.parseLong(counts.get(0)),
            Long.parseLong(counts.get(1)),
            Long.parseLong(counts.get(2)));
    applyRetention(table);
    return counts;
  }

  /**
   * One snapshot keeps the transactions of those who write directly whole. It fails if another
   * records one of the same keys first, so the last try does without.
   */
  private List<String> recordAlone(TrackedTable table) throws SQLException {
    for (int tried = 0; tried < TRIES_AT_ONE_MOMENT; tried++) {
      try {
        return recordIn("REPEATABLE READ", table);
      } catch (SQLException e) {
        if (!Problem.SNAPSHOT_TOO_OLD.matches(e)) {
          throw e;
        }
      }
    }
    backend.warn(
        "others kept recording the rows that SNAPSHOT had found in "
            + table.source()
            + ", so it may have read them at different moments");
    return recordIn("READ COMMITTED", table);
  }

  private List<String> recordIn(String isolation, TrackedTable table) throws SQLException {
    try {
      backend.execute(
          "BEGIN ISOLATION LEVEL "
              + isolation
              + "; "
              + String.join("; ", StrictMode.SUSPEND, NAME_ACTOR, REPLACE_ACTOR, MORE_MEMORY));
      List<String> counts =
          backend
              .query(
                  "SELECT " + RecorderCalls.recordFunction(table.id()) + "(true)::text[] AS counts")
              .get(0)
              .list("counts");
      backend.execute("COMMIT");
      return counts;
    } catch (SQLException e) {
      backend.rollBack(e);
      throw e;
    }
  }

  private void applyRetention(TrackedTable table) throws SQLException {
    Optional<String> retention = table.options().get(Option.RETENTION);
    if (retention.isEmpty()) {
      return;
    }
    if (!table.repairable()) {
      backend.warn(
          "the retention of " + table.source() + " was not applied, which only its owner may do");
      return;
    }
    String batch =
        "%s(now() - ?::interval, %s) >= %2$s"
            .formatted(RecorderCalls.purgeFunction(table.id()), PURGED_AT_ONCE);
    session.transaction().wroteHistory();
    boolean more = true;
    while (more) {
      more = backend.holds(batch, retention.get());
    }
  }

  /** A cancel, a timeout or a lost connection is meant for the whole statement. */
  static boolean isInterruption(SQLException error) {
    return String.valueOf(error.getSQLState()).matches("(08|57).*");
  }
}
