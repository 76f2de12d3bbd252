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
import java.sql.SQLException;
import java.util.Optional;

/** Carries out ADD, SET, DROP and SHOW SYSTEM VERSIONING. */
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
      WHERE ended_at IS NULL AND (source IN (TABLE above UNION TABLE below) OR history IN (TABLE above))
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
    Registry registry = new Registry(database);
    Optional<Entry> entry =
        Overview.isInstalled(database)
            ? Entry.where(database, "t.source = ?::oid", source.oid()).stream().findFirst()
            : Optional.empty();
    if (command.action() == Command.Action.ADD) {
      if (entry.isPresent()) {
        throw Problem.ALREADY_TRACKED.because(
            source.name() + " already has system versioning",
            "Change its options with SET SYSTEM VERSIONING.");
      }
      Options options = OptionRules.apply(Options.NONE, command.options());
      registry.open(source);
      add(source, options);
    } else if (entry.isEmpty()) {
      throw Refusals.untracked(source.name());
    } else if (command.action() == Command.Action.SET) {
      registry.open(source);
      set(source, entry.get(), command);
    } else {
      changes.recordNow(entry.get().id());
      registry.retire(entry.get(), Optional.empty());
    }
  }

  private void add(Source source, Options options) throws SQLException {
    new Migrations(database, changes).forgetDropped(source);
    Optional<Row> relative = database.first(RELATIVES, source.oid(), source.oid());
    if (relative.isPresent()) {
      throw Problem.WRONG_OBJECT.because(
          source.name()
              + " is the history, a part or the parent of "
              + relative.get().text("source"),
          "A row belongs to one history. Track the topmost table alone.");
    }
    Layout layout = new Tracker(database).track(source, options, Optional.empty());
    Soundness soundness = new Soundness(database, layout);
    soundness.requireKeys();
    soundness.damage().forEach(database::warn);
    changes.compareWhole(layout.id());
    if (source.isView()) {
      return;
    }
    if (layout.keyIndex() == Layout.KeyIndex.NONE
        && layout.key().stream().allMatch(Term.Plain.class::isInstance)) {
      database.warn(
          "no index of %s covers (%s), so each commit that writes it scans it"
              .formatted(source.name(), layout.keyName()));
    }
    changes.started(layout.id());
  }

  private void set(Source source, Entry entry, Command.Alter command) throws SQLException {
    Options before = Tracker.carriedOver(entry, source);
    Options options = OptionRules.apply(before, command.options());
    Layout layout = new Tracker(database).track(source, options, Optional.of(entry));
    if (layout.history().equals(entry.tracking().history())
        && layout.updatedAt().isEmpty()
        && !options.choice(Option.TIME_TYPE).equals(before.choice(Option.TIME_TYPE))) {
      throw Problem.INVALID_OPTION.because(
          layout.history() + " keeps the time columns that it was made with",
          "Set a new history_table along with time_type.");
    }
    changes.needsUniqueKey(source.oid(), Optional.empty());
    Soundness soundness = new Soundness(database, layout);
    soundness.requireKeys();
    if (!options.get(Option.UNIQUE_KEY).equals(before.get(Option.UNIQUE_KEY))) {
      Optional<String> damage = soundness.damage().stream().findFirst();
      if (damage.isPresent()) {
        throw Problem.INVALID_OPTION.because(
            "under the new unique_key, " + damage.get(), "Set a new history_table along with it.");
      }
    }
    changes.compareWhole(layout.id());
  }
}
