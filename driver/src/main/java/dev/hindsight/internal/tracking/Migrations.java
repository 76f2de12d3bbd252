package dev.hindsight.internal.tracking;

import static java.util.stream.Collectors.toMap;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Overview;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.catalog.Tracking;
import dev.hindsight.internal.catalog.Tracking.Fit;
import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.history.Calls;
import dev.hindsight.internal.history.Layout;
import dev.hindsight.internal.lexer.Quote;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Carries changes of tables over to their histories. It reads no DDL: it compares each table with
 * what its functions were generated for, so every statement that can change a table is covered.
 */
public final class Migrations {
  /** After a restore, takes the numbers anew while the names are still known to be right. */
  private static final String RENUMBER =
      """
      UPDATE hindsight.own_tracking t
      SET source_oid = source,
          column_numbers = ARRAY(SELECT attnum FROM pg_catalog.pg_attribute
                                 WHERE attrelid = t.source AND attname = ANY (t.column_names)
                                 ORDER BY array_position(t.column_names, attname::text))
      WHERE id = ?::int
      """;

  private static final String CHANGED =
      """
      (hindsight.fit(t.id) <> 'exact' OR t.source_oid <> t.source
       OR t.key_index <> hindsight.key_index(t.source, t.key_columns)
       OR t.column_numbers <> ARRAY(SELECT attnum::int FROM pg_catalog.pg_attribute
                                    WHERE attrelid = t.source AND attnum > 0 AND NOT attisdropped
                                    ORDER BY attnum)
       OR (NOT t.continued AND t.shared_access IS DISTINCT FROM hindsight.access(t.source, t.history)))""";

  private static final String DROPPED_COLUMNS =
      """
      SELECT t.id, t.source_name, t.history_name,
             (SELECT count(*) FROM pg_catalog.pg_attribute WHERE attrelid = t.source AND attisdropped) AS of_source,
             (SELECT count(*) FROM pg_catalog.pg_attribute WHERE attrelid = t.history AND attisdropped) AS of_history
      FROM hindsight.tracking t WHERE t.ended_at IS NULL
      """;

  /**
   * An old snapshot shows a catalog's row twice once both another and this transaction changed it.
   */
  private static final String SEEN_TWICE =
      """
      SELECT t.source_name FROM hindsight.tracking t, unnest(ARRAY[t.source, t.history]) AS relation
      WHERE t.ended_at IS NULL AND %s AND (
        (SELECT count(*) > 1 FROM pg_catalog.pg_class WHERE oid = relation)
        OR (SELECT count(*) > count(DISTINCT attnum) FROM pg_catalog.pg_attribute WHERE attrelid = relation))
      """
          .formatted(Overview.FROZEN);

  private final Database database;
  private final Changes changes;

  public Migrations(Database database, Changes changes) {
    this.database = database;
    this.changes = changes;
  }

  /** Runs DDL in the open transaction, which the caller undoes if this fails. */
  public <T> T around(Database.Work<T> ddl) throws SQLException {
    List<Entry> before = Entry.where(database, CHANGED);
    for (Entry entry : before) {
      if (entry.columnNumbers().isEmpty() && entry.tracking().fit() != Fit.BROKEN) {
        database.query(RENUMBER, entry.id());
      }
    }
    List<Entry> stale = before.isEmpty() ? before : Entry.where(database, CHANGED);
    List<Row> losses = database.query(DROPPED_COLUMNS);
    T result = ddl.run();
    if (Overview.isInstalled(database)) {
      rejectOldSnapshot();
      rejectCascadeIntoHistory(losses);
      for (Entry entry : Entry.where(database, CHANGED)) {
        // What was amiss already is not this statement's fault, and must not fail it.
        if (!stale.contains(entry)) {
          carryOver(entry, stale.stream().anyMatch(old -> old.id() == entry.id()));
        }
      }
    }
    return result;
  }

  /**
   * Brings a table's tracking up to date with this release, and with changes made around Hindsight.
   */
  public void repair(Tracking tracking) throws SQLException {
    Optional<Source> source = Source.lock(database, tracking.source());
    for (Entry entry : Entry.where(database, "t.id = ?::int", tracking.id())) {
      if (source.isPresent() && entry.tracking().needsRepair()) {
        catchUp(retrack(entry, source.get()));
      }
    }
  }

  /** Moves a tracking to the table that has taken the name of its dropped one. */
  public void reattach(int id) throws SQLException {
    Optional<Row> successor =
        database.first("SELECT successor::text FROM hindsight.rebuilt() WHERE id = ?::int", id);
    if (successor.isEmpty()) {
      return;
    }
    Source source =
        Source.lock(database, OptionRules.name(successor.get().text("successor"), 2)).orElseThrow();
    database.query(
        "UPDATE hindsight.own_tracking SET source = ?::oid WHERE id = ?::int AND ended_at IS NULL",
        source.oid(),
        id);
    for (Entry entry : Entry.where(database, "t.id = ?::int", id)) {
      catchUp(retrack(entry, source));
    }
  }

  /** Ends the tracking of tables that were dropped around Hindsight. */
  void forgetDropped(Source added) throws SQLException {
    for (Entry entry :
        Entry.where(
            database,
            "NOT EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = t.source)"
                + " AND t.id NOT IN (SELECT id FROM hindsight.rebuilt() WHERE successor <> ?::oid)",
            added.oid())) {
      if (entry.tracking().repairable()) {
        new Registry(database).retire(entry, Optional.empty());
      }
    }
  }

  private void rejectOldSnapshot() throws SQLException {
    Optional<Row> table = database.first(SEEN_TWICE);
    if (table.isPresent()) {
      throw Problem.SNAPSHOT_TOO_OLD.because(
          table.get().text("source_name")
              + " was altered or truncated after this transaction began, so its migration cannot be followed",
          "Retry the transaction, or run the migration under READ COMMITTED.");
    }
  }

  /** DROP TYPE ... CASCADE and its like take a column from a table and its history at once. */
  private void rejectCascadeIntoHistory(List<Row> before) throws SQLException {
    Map<Integer, Row> earlier =
        before.stream().collect(toMap(row -> row.integer("id"), row -> row));
    for (Row now : database.query(DROPPED_COLUMNS)) {
      Row then = earlier.getOrDefault(now.integer("id"), now);
      if (now.integer("of_source") > then.integer("of_source")
          && now.integer("of_history") > then.integer("of_history")) {
        throw Problem.TRACKING_DEPENDS_ON_IT.because(
            "this would drop a column of "
                + now.text("history_name")
                + ", and its past values with it",
            "First drop the column from "
                + now.text("source_name")
                + ", upon which its history keeps it as text.");
      }
    }
  }

  /** The history stays, free of the types that a migration is likely to drop next. */
  private void endWithSource(Entry entry) throws SQLException {
    Tracking tracking = entry.tracking();
    closeOpenVersions(entry);
    new Registry(database).retire(entry, Optional.empty());
    if (entry.historyDropped()) {
      return;
    }
    for (String column : tracking.continued() ? List.<String>of() : tracking.columns()) {
      new HistoryColumns(database, tracking.history(), entry.id()).retire(column);
    }
    database.warn(
        "a tracked table was dropped. Its past stays in %1$s, which another table can go on with: ADD SYSTEM VERSIONING WITH (history_table = %2$s)"
            .formatted(tracking.history(), Quote.literal(tracking.history().toString())));
  }

  private void carryOver(Entry entry, boolean wasStale) throws SQLException {
    Tracking tracking = entry.tracking();
    if (entry.sourceDropped()) {
      if (tracking.repairable()) {
        endWithSource(entry);
      }
      return;
    }
    if (entry.historyDropped()) {
      throw Problem.TRACKING_DEPENDS_ON_IT.because(
          "the history table of " + tracking.source() + " cannot be dropped while that is tracked",
          "Run ALTER TABLE " + tracking.source() + " DROP SYSTEM VERSIONING first.");
    }
    if (!tracking.repairable()) {
      if (tracking.fit() == Fit.EXACT) {
        database.execute(Calls.share(entry.id()));
      } else {
        database.warn(
            "this role cannot update the history of %s. Its owner must run: %s"
                .formatted(tracking.source(), tracking.repairCommand()));
      }
      return;
    }
    if (tracking.fit() == Fit.EXACT
        && !entry.keyIndexChanged()
        && entry.hasNumbers(Column.of(database, tracking.source().toString()))) {
      database.execute(Calls.share(entry.id()));
      return;
    }
    Source source = Source.lock(database, tracking.source()).orElseThrow();
    rejectLoss(entry, source);
    boolean valuesChanged = wasStale || valuesMayHaveChanged(entry, source);
    if (valuesChanged) {
      database.query("SELECT hindsight.require_current(?::int)", entry.id());
    }
    Layout layout = retrack(entry, source);
    if (valuesChanged) {
      changes.compareWhole(layout.id());
    } else {
      new Registry(database).continuePeriod(layout.id());
      changes.replaced(entry.id(), layout.id());
    }
  }

  private void catchUp(Layout layout) {
    if (!layout.isView()) {
      changes.compareWhole(layout.id());
    }
  }

  private Layout retrack(Entry entry, Source source) throws SQLException {
    new Registry(database).open(source);
    return new Tracker(database)
        .track(source, Tracker.carriedOver(entry, source), Optional.of(entry));
  }

  /** Whether rows can differ from their open versions without a write: new defaults, new types. */
  private boolean valuesMayHaveChanged(Entry entry, Source source) throws SQLException {
    List<Column> stored = Column.of(database, entry.tracking().history().toString());
    for (Column column : source.columns()) {
      int index = entry.columnNumbers().indexOf(column.number());
      Optional<Column> old =
          Column.named(stored, index < 0 ? column.name() : entry.tracking().columns().get(index));
      if (index < 0
          ? column.filled() || old.isPresent()
          : !old.map(Column::type).equals(Optional.of(column.type()))) {
        return true;
      }
    }
    return false;
  }

  private void rejectLoss(Entry entry, Source source) throws SQLException {
    List<String> dropped = entry.dropped(source);
    if (entry.tracking().keyColumns().stream().anyMatch(dropped::contains)) {
      throw dependency(source, entry, Option.UNIQUE_KEY);
    }
    if (entry.lostPrimaryKey()) {
      // Migration tools rebuild a primary key in two statements.
      changes.needsUniqueKey(
          source.oid(), Optional.of(dependency(source, entry, Option.UNIQUE_KEY)));
    }
    for (Option option : List.of(Option.UPDATED_AT, Option.CHECK_COLS)) {
      Optional<String> text = entry.tracking().options().get(option);
      if (text.isPresent() && Terms.follow(text.get(), Map.of(), dropped).isEmpty()) {
        throw dependency(source, entry, option);
      }
    }
  }

  private static HindsightException dependency(Source source, Entry entry, Option option) {
    return Problem.TRACKING_DEPENDS_ON_IT.because(
        "the system versioning of %s depends on (%s) as its %s"
            .formatted(source.name(), entry.tracking().options().get(option).orElse(""), option),
        "First run ALTER TABLE %s SET SYSTEM VERSIONING (%s = '...'), or DROP SYSTEM VERSIONING."
            .formatted(source.name(), option));
  }

  /** The rows went with their table, so their versions end. */
  private void closeOpenVersions(Entry entry) throws SQLException {
    if (entry.historyDropped()
        || entry.tracking().isView()
        || !entry.tracking().options().recordsDeletes()) {
      return;
    }
    VersionColumns versions = entry.tracking().versions();

    database.execute(
        "UPDATE %s AS h SET %s = GREATEST(%s, %s)%s FROM clock_timestamp() AS clock (at) WHERE %s%s"
            .formatted(
                entry.tracking().history(),
                versions.column("", Option.DBT_VALID_TO),
                versions.fromInstant("clock.at"),
                versions.fromType().after(versions.starts("h.")),
                versions.closedBy(),
                versions.isOpen("h."),
                versions.isNoDeletion("h.").map(live -> " AND " + live).orElse("")));
  }
}
