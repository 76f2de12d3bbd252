package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.CommonErrors;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Options;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.ddl.TrackingSetup.Occasion;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.recorder.RecorderCalls;
import dev.hindsight.internal.recorder.TableLayout;
import dev.hindsight.internal.recorder.Term;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Carries out ADD, SET, DROP and SHOW SYSTEM VERSIONING, and FILL HISTORY. */
public final class VersioningCommands {
  private static final String SHOW =
      """
      SELECT (pg_identify_object('pg_class'::regclass, source, 0)).identity AS table_name,
             (pg_identify_object('pg_class'::regclass, history, 0)).identity AS history_table,
             options ->> 'unique_key' AS unique_key,
             COALESCE(options ->> 'strategy', 'check') AS strategy,
             options ->> 'updated_at' AS updated_at,
             CASE WHEN options ->> 'strategy' IS DISTINCT FROM 'timestamp'
                  THEN COALESCE(options ->> 'check_cols', 'all') END AS check_cols,
             COALESCE(options ->> 'hard_deletes', 'invalidate') AS hard_deletes,
             (options - '{history_table,unique_key,strategy,updated_at,check_cols,hard_deletes}'::text[])::text
               AS other_options
      FROM %s AS t
      WHERE ended_at IS NULL AND EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = t.source)
      ORDER BY 1""";

  private static final String NO_CATALOG =
      "(SELECT NULL::oid AS source, NULL::oid AS history, NULL::jsonb AS options, NULL AS ended_at)";

  private static final String RELATIVES =
      """
      WITH RECURSIVE above(oid) AS (
        SELECT ?::oid UNION SELECT inhparent FROM above JOIN pg_catalog.pg_inherits ON inhrelid = above.oid
      ), below(oid) AS (
        SELECT ?::oid UNION SELECT inhrelid FROM below JOIN pg_catalog.pg_inherits ON inhparent = below.oid
      )
      SELECT source::text FROM hindsight.tracking
      WHERE ended_at IS NULL AND source <> ?::oid AND (source IN (TABLE above UNION TABLE below) OR history IN (TABLE above))
      """;

  private final Database database;
  private final CommitDuties duties;

  public VersioningCommands(Database database, CommitDuties duties) {
    this.database = database;
    this.duties = duties;
  }

  /** The query that answers SHOW SYSTEM VERSIONING. */
  public static String show(Database database) throws SQLException {
    return SHOW.formatted(DatabaseFacts.isInstalled(database) ? "hindsight.tracking" : NO_CATALOG);
  }

  /** Must run in a transaction, which the caller undoes if it fails. */
  public void run(UtilityCommand.Alter command) throws SQLException {
    Optional<LockedTable> locked =
        command.action() == UtilityCommand.Action.DROP
            ? LockedTable.lockToDropTriggers(database, command.table())
            : LockedTable.lock(database, command.table());
    if (locked.isEmpty()) {
      if (!command.ifExists()) {
        throw CommonErrors.noSuchTable(command.table());
      }
      database.warn("relation " + command.table() + " does not exist, skipping");
      return;
    }
    LockedTable source = locked.get();
    Optional<OpenPeriod> period = period(database, source);
    if (command.action() == UtilityCommand.Action.ADD) {
      if (period.isPresent()
          && command.ifNotExists()
          && (!period.get().inherited() || command.options().isEmpty())) {
        // A mistyped option should not wait for a database in which the table is new.
        ColumnOptions.resolve(
            database,
            source,
            OptionRules.apply(Options.NONE, command.options()),
            Optional.of(TableChanges.of(database, period.get(), source, List.of())));
        return;
      }
      // A program that makes a table again and adds system versioning must find nothing in its way.
      if (period.isPresent() && !period.get().inherited()) {
        throw Problem.ALREADY_TRACKED.because(
            source.name() + " already has system versioning",
            "Change its options with SET SYSTEM VERSIONING.");
      }
      add(source, new SchemaDefaults(database).forAdd(source, period, command.options()));
    } else if (period.isEmpty()) {
      throw CommonErrors.untracked(source.name());
    } else if (command.action() == UtilityCommand.Action.SET) {
      set(source, command);
    } else {
      duties.recordNow(period.get().id());
      PeriodStore.open(database).end(period.get());
    }
  }

  /** Must run in a transaction, which the caller undoes if it fails. */
  public void run(UtilityCommand.Fill command) throws SQLException {
    new FillHistory(database, duties).run(command);
  }

  static Optional<OpenPeriod> period(Database database, LockedTable source) throws SQLException {
    return DatabaseFacts.isInstalled(database)
        ? OpenPeriod.where(database, "t.source = ?::oid", source.oid()).stream().findFirst()
        : Optional.empty();
  }

  private void add(LockedTable source, Options options) throws SQLException {
    if (options.capturesByTrigger()) {
      new Triggers(database).requirePossible(source);
    }
    PeriodStore periods = PeriodStore.open(database);
    new TableReplacements(database, duties).forgetDropped(periods, Optional.of(source));
    Optional<Row> relative = database.first(RELATIVES, source.oid(), source.oid(), source.oid());
    if (relative.isPresent()) {
      throw Problem.WRONG_OBJECT.because(
          source.name()
              + " is the history, a part or the parent of "
              + relative.get().text("source"),
          "A row belongs to one history. Track the topmost table alone.");
    }
    Optional<OpenPeriod> inherited =
        period(database, source).filter(period -> period.tracking().repairable());
    Optional<TableChanges> previous =
        inherited.isEmpty()
            ? Optional.empty()
            : Optional.of(TableChanges.of(database, inherited.get(), source, List.of()));
    TableLayout layout =
        new TrackingSetup(database, periods)
            .track(
                new TrackingSetup.Request(
                    Occasion.ADD,
                    source,
                    options,
                    options.get(Option.UNIQUE_KEY).isEmpty(),
                    previous,
                    List.of()))
            .layout();
    TrackingChecks checks = new TrackingChecks(database, layout);
    checks.requireKeys();
    checks.damage().forEach(database::warn);
    if (options.tracksActor()
        && database.holds("NOT EXISTS (SELECT FROM " + layout.history() + ")")) {
      database.query(RecorderCalls.rewritten(source.oid(), true));
    }
    duties.compareWhole(layout.id());
    if (source.isView()) {
      return;
    }
    if (layout.keyIndex() == TableLayout.KeyIndex.NONE && Term.arePlain(layout.key())) {
      database.warn(
          "no index of %s covers (%s), so each commit that writes it scans it"
              .formatted(source.name(), layout.keyName()));
    }
    if (!layout.hasTriggers()) {
      duties.started(layout.id());
    }
  }

  private void set(LockedTable source, UtilityCommand.Alter command) throws SQLException {
    if (OptionRules.asksForTriggers(command.options())) {
      new Triggers(database).requirePossible(source);
    }
    PeriodStore periods = PeriodStore.open(database);
    OpenPeriod period =
        period(database, source).orElseThrow(() -> CommonErrors.untracked(source.name()));
    TableChanges change = TableChanges.of(database, period, source, List.of());
    Options before = change.options();
    Options options =
        ColumnOptions.resolve(
            database, source, OptionRules.apply(before, command.options()), Optional.of(change));
    boolean namesKey =
        command.options().stream()
            .anyMatch(option -> option.name().equals(Option.UNIQUE_KEY.toString()));
    boolean keyIsPrimary =
        namesKey ? options.get(Option.UNIQUE_KEY).isEmpty() : period.keyIsPrimary();
    TrackingSetup.Result result =
        new TrackingSetup(database, periods)
            .track(
                new TrackingSetup.Request(
                    Occasion.SET, source, options, keyIsPrimary, Optional.of(change), List.of()));
    TableLayout layout = result.layout();
    if (layout.history().equals(period.tracking().history())
        && layout.updatedAt().isEmpty()
        && !options.choice(Option.TIME_TYPE).equals(before.choice(Option.TIME_TYPE))) {
      throw Problem.INVALID_OPTION.because(
          layout.history() + " keeps the time columns that it was made with",
          "Set a new history_table along with time_type.");
    }
    TrackingChecks checks = new TrackingChecks(database, layout);
    checks.requireKeys();
    if (!result.pastLacksKeys() && !layout.keyName().equals(change.sameKey())) {
      Optional<String> damage = checks.damage().stream().findFirst();
      if (damage.isPresent()) {
        throw Problem.INVALID_OPTION.because(
            "under the new unique_key, " + damage.get(), "Set a new history_table along with it.");
      }
    }
    duties.compareWhole(layout.id());
  }
}
