package dev.hindsight.internal.tracking;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Options;
import dev.hindsight.internal.catalog.Overview;
import dev.hindsight.internal.catalog.Refusals;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.history.Layout;
import dev.hindsight.internal.history.Term;
import dev.hindsight.internal.syntax.Command;
import dev.hindsight.internal.tracking.Tracker.Occasion;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Carries out ADD, SET, DROP and SHOW SYSTEM VERSIONING, and FILL HISTORY. */
public final class Commands {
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
  private final Changes changes;

  public Commands(Database database, Changes changes) {
    this.database = database;
    this.changes = changes;
  }

  /** The query that answers SHOW SYSTEM VERSIONING. */
  public static String show(Database database) throws SQLException {
    return SHOW.formatted(Overview.isInstalled(database) ? "hindsight.tracking" : NO_CATALOG);
  }

  /** Must run in a transaction, which the caller undoes if it fails. */
  public void run(Command.Alter command) throws SQLException {
    Optional<Source> locked = Source.lock(database, command.table());
    if (locked.isEmpty()) {
      if (!command.ifExists()) {
        throw Refusals.noSuchTable(command.table());
      }
      database.warn("relation " + command.table() + " does not exist, skipping");
      return;
    }
    Source source = locked.get();
    Optional<Entry> entry = entry(database, source);
    if (command.action() == Command.Action.ADD) {
      // A program that makes a table anew and adds system versioning must find nothing in its way.
      if (entry.isPresent() && !entry.get().inherited()) {
        throw Problem.ALREADY_TRACKED.because(
            source.name() + " already has system versioning",
            "Change its options with SET SYSTEM VERSIONING.");
      }
      add(source, OptionRules.apply(Options.NONE, command.options()));
    } else if (entry.isEmpty()) {
      throw Refusals.untracked(source.name());
    } else if (command.action() == Command.Action.SET) {
      set(source, command);
    } else {
      changes.recordNow(entry.get().id());
      Registry.open(database).end(entry.get());
    }
  }

  /** Must run in a transaction, which the caller undoes if it fails. */
  public void run(Command.Fill command) throws SQLException {
    new Filling(database, changes).run(command);
  }

  static Optional<Entry> entry(Database database, Source source) throws SQLException {
    return Overview.isInstalled(database)
        ? Entry.where(database, "t.source = ?::oid", source.oid()).stream().findFirst()
        : Optional.empty();
  }

  private void add(Source source, Options options) throws SQLException {
    Registry registry = Registry.open(database);
    new Successions(database, changes).forgetDropped(registry, Optional.of(source));
    Optional<Row> relative = database.first(RELATIVES, source.oid(), source.oid(), source.oid());
    if (relative.isPresent()) {
      throw Problem.WRONG_OBJECT.because(
          source.name()
              + " is the history, a part or the parent of "
              + relative.get().text("source"),
          "A row belongs to one history. Track the topmost table alone.");
    }
    Optional<Entry> inherited =
        entry(database, source).filter(entry -> entry.tracking().repairable());
    Optional<Carryover> previous =
        inherited.isEmpty()
            ? Optional.empty()
            : Optional.of(Carryover.of(database, inherited.get(), source, List.of()));
    Layout layout =
        new Tracker(database, registry)
            .track(
                new Tracker.Request(
                    Occasion.ADD,
                    source,
                    options,
                    options.get(Option.UNIQUE_KEY).isEmpty(),
                    previous,
                    List.of()))
            .layout();
    Soundness soundness = new Soundness(database, layout);
    soundness.requireKeys();
    soundness.damage().forEach(database::warn);
    changes.compareWhole(layout.id());
    if (source.isView()) {
      return;
    }
    if (layout.keyIndex() == Layout.KeyIndex.NONE && Term.arePlain(layout.key())) {
      database.warn(
          "no index of %s covers (%s), so each commit that writes it scans it"
              .formatted(source.name(), layout.keyName()));
    }
    changes.started(layout.id());
  }

  private void set(Source source, Command.Alter command) throws SQLException {
    Registry registry = Registry.open(database);
    Entry entry = entry(database, source).orElseThrow(() -> Refusals.untracked(source.name()));
    Carryover change = Carryover.of(database, entry, source, List.of());
    Options before = change.options();
    Options options = OptionRules.apply(before, command.options());
    boolean namesKey =
        command.options().stream()
            .anyMatch(option -> option.name().equals(Option.UNIQUE_KEY.toString()));
    boolean keyIsPrimary =
        namesKey ? options.get(Option.UNIQUE_KEY).isEmpty() : entry.keyIsPrimary();
    Tracker.Result result =
        new Tracker(database, registry)
            .track(
                new Tracker.Request(
                    Occasion.SET, source, options, keyIsPrimary, Optional.of(change), List.of()));
    Layout layout = result.layout();
    if (layout.history().equals(entry.tracking().history())
        && layout.updatedAt().isEmpty()
        && !options.choice(Option.TIME_TYPE).equals(before.choice(Option.TIME_TYPE))) {
      throw Problem.INVALID_OPTION.because(
          layout.history() + " keeps the time columns that it was made with",
          "Set a new history_table along with time_type.");
    }
    Soundness soundness = new Soundness(database, layout);
    soundness.requireKeys();
    if (!result.pastLacksKeys() && !layout.keyName().equals(change.sameKey())) {
      Optional<String> damage = soundness.damage().stream().findFirst();
      if (damage.isPresent()) {
        throw Problem.INVALID_OPTION.because(
            "under the new unique_key, " + damage.get(), "Set a new history_table along with it.");
      }
    }
    changes.compareWhole(layout.id());
  }
}
