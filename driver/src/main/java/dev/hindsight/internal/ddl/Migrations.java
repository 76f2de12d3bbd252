package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.catalog.StoredFormat;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.catalog.TrackedTable.SchemaMatch;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Ddl;
import dev.hindsight.internal.outline.Ddl.TypeChange;
import dev.hindsight.internal.recorder.RecorderCalls;
import dev.hindsight.internal.recorder.TableLayout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Carries changes of tables over to their histories. It compares each table with what its functions
 * were generated for, so every statement that can change a table is covered. The statement's text
 * is read only for what that cannot show.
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
      WHERE id = ?::int AND ended_at IS NULL
      """;

  private static final String CHANGED =
      """
      (hindsight.fit(t.id) <> 'exact' OR t.source_oid <> t.source
       OR t.key_index <> hindsight.key_index(t.source, t.key_columns)
       OR (t.key_is_primary AND t.key_index NOT IN ('primary', 'unique')
           AND EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conrelid = t.source AND contype = 'p'))
       OR t.column_numbers <> ARRAY(SELECT attnum::int FROM pg_catalog.pg_attribute
                                    WHERE attrelid = t.source AND attnum > 0 AND NOT attisdropped
                                    ORDER BY attnum)
       OR (NOT t.continued AND t.shared_access IS DISTINCT FROM hindsight.access(t.source, t.history)))""";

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
          .formatted(DatabaseFacts.FROZEN);

  private static final String WITHOUT_KEY =
      """
      EXISTS (SELECT FROM hindsight.tracking WHERE source = ?::oid AND ended_at IS NULL
              AND (key_is_primary OR key_index = 'primary') AND hindsight.key_index(source, key_columns) NOT IN ('primary', 'unique'))""";

  private final Database database;
  private final CommitDuties changes;
  private final TableReplacements successions;

  public Migrations(Database database, CommitDuties changes) {
    this.database = database;
    this.changes = changes;
    this.successions = new TableReplacements(database, changes);
  }

  /** Runs DDL in the open transaction, which the caller undoes if this fails. */
  public <T> T around(Tokens statement, Database.Work<T> run) throws SQLException {
    StoredFormat format = StoredFormat.of(database);
    if (format == StoredFormat.NONE) {
      return run.run();
    }
    Ddl ddl = Ddl.of(statement);
    List<OpenPeriod> stale = stale(format, statement);
    DependencyGuard safeguards = DependencyGuard.before(database, changes, ddl);
    T result = run.run();
    if (!DatabaseFacts.isInstalled(database)) {
      if (database.holds("to_regnamespace('hindsight') IS NULL")) {
        new SharedSchema(database).dropDeclarations();
      }
      return result;
    }
    rejectOldSnapshot();
    Map<Integer, List<TypeChange>> typeChanges = typeChanges(ddl);
    Set<Integer> touched = new HashSet<>(safeguards.after());
    touched.addAll(typeChanges.keySet());

    List<OpenPeriod> changed = changed(touched, stale);
    if (format == StoredFormat.ONE && changed.stream().anyMatch(Migrations::needsFormatTwo)) {
      format = new SharedSchema(database).upgrade();
      changed =
          changed(touched, stale).stream()
              .filter(entry -> !wasStale(entry, stale) || touched.contains(entry.id()))
              .toList();
    }
    for (OpenPeriod entry : changed) {
      rejectDroppedHistory(entry, stale);
      carryOver(
          entry,
          typeChanges.getOrDefault(entry.id(), List.of()),
          wasStale(entry, stale),
          touched.contains(entry.id()));
    }
    if (format == StoredFormat.TWO) {
      noteEdits(ddl);
      successions.followFormerNames();
    }
    return result;
  }

  /** Brings a table's tracking up to date with this release, and with changes made directly. */
  public void repair(TrackedTable tracking) throws SQLException {
    Optional<LockedTable> source = LockedTable.lock(database, tracking.source());
    if (source.isEmpty()) {
      return;
    }
    PeriodStore registry = PeriodStore.open(database);
    for (OpenPeriod entry : OpenPeriod.where(database, "t.source = ?::oid", source.get().oid())) {
      TrackedTable now = entry.tracking();
      if (now.needsRepair() && now.binding() != TrackedTable.Binding.UNPROVEN) {
        TableChanges change = TableChanges.of(database, entry, source.get(), List.of());
        TableLayout layout = new TrackingSetup(database, registry).follow(change, List.of());
        if (now.schemaMatch() == SchemaMatch.EXACT
            && now.functions() == TrackedTable.Functions.OUTDATED) {
          registry.continuePeriod(layout.id());
        } else {
          successions.catchUp(entry, layout);
        }
      }
    }
  }

  /** In format 1, moves each tracking to the table that has taken the name of its dropped one. */
  public void reattach() throws SQLException {
    if (new SharedSchema(database).upgrade() == StoredFormat.ONE) {
      successions.reattachInFormatOne();
    }
  }

  /** What is amiss already is not the statement's fault, and must not fail it. */
  private List<OpenPeriod> stale(StoredFormat format, Tokens statement) throws SQLException {
    if (format == StoredFormat.TWO) {
      database.query("SELECT hindsight.bind(false)");
    }
    List<OpenPeriod> before = OpenPeriod.where(database, CHANGED);
    if (before.isEmpty() || database.holds("current_setting('transaction_read_only')::boolean")) {
      return before;
    }
    for (OpenPeriod entry : before) {
      if (entry.columnNumbers().isEmpty()
          && !entry.replaced()
          && entry.tracking().schemaMatch() != SchemaMatch.BROKEN) {
        database.query(RENUMBER, entry.id());
      }
    }
    if (CommandTag.of(statement) == CommandTag.DROP
        && before.stream().anyMatch(OpenPeriod::sourceDropped)) {
      // Their objects may pin what is to be dropped.
      successions.forgetDropped(PeriodStore.open(database), Optional.empty());
    }
    return OpenPeriod.where(database, CHANGED);
  }

  private List<OpenPeriod> changed(Set<Integer> touched, List<OpenPeriod> stale)
      throws SQLException {
    return OpenPeriod.where(
            database, "(t.id = ANY (?::int[]) OR " + CHANGED + ")", List.copyOf(touched))
        .stream()
        .filter(
            entry -> touched.contains(entry.id()) || !stale.contains(entry) || awaitsSharing(entry))
        .toList();
  }

  private static boolean awaitsSharing(OpenPeriod entry) {
    return entry.tracking().schemaMatch() == SchemaMatch.EXACT
        && entry.tracking().accessChanged()
        && !entry.keyIndexChanged();
  }

  private static boolean wasStale(OpenPeriod entry, List<OpenPeriod> stale) {
    return stale.stream()
        .anyMatch(
            old -> old.id() == entry.id() && old.tracking().schemaMatch() != SchemaMatch.EXACT);
  }

  /** Format 1 cannot remember a name that another table may take, or a change of the key. */
  private static boolean needsFormatTwo(OpenPeriod entry) {
    return entry.sourceDropped()
        || entry.isRenamed()
        || (entry.hadPrimaryKey() && entry.keyIndexChanged());
  }

  /** By tracking id. One in a DO block counts only if the column's type shows that it has run. */
  private Map<Integer, List<TypeChange>> typeChanges(Ddl ddl) throws SQLException {
    Map<Integer, List<TypeChange>> changes = new HashMap<>();
    for (TypeChange change : ddl.typeChanges()) {
      for (Row table :
          database.query(
              """
              SELECT t.id FROM hindsight.tracking t, unnest(t.column_names, t.source_shape) AS c (name, shape)
              WHERE t.ended_at IS NULL AND t.source = to_regclass(?) AND c.name = ?
                AND (?::boolean OR c.shape <> ALL (hindsight.shape(t.source)))""",
              change.table(),
              change.column(),
              change.certain())) {
        changes.computeIfAbsent(table.integer("id"), id -> new ArrayList<>()).add(change);
      }
    }
    return changes;
  }

  /** A USING on a history rewrites its versions, and no counter shows that. */
  private void noteEdits(Ddl ddl) throws SQLException {
    for (TypeChange change : ddl.typeChanges()) {
      if (change.using().isPresent()) {
        database.query(
            "SELECT hindsight.note_edit(id) FROM hindsight.open_periods WHERE history = to_regclass(?)",
            change.table());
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

  private static void rejectDroppedHistory(OpenPeriod entry, List<OpenPeriod> stale)
      throws SQLException {
    if (entry.historyDropped()
        && !entry.sourceDropped()
        && entry.tracking().binding() != TrackedTable.Binding.UNPROVEN
        && stale.stream().noneMatch(old -> old.id() == entry.id() && old.historyDropped())) {
      Name source = entry.tracking().source();
      throw Problem.TRACKING_DEPENDS_ON_IT.because(
          "the history table of " + source + " cannot be dropped while that is tracked",
          "Run ALTER TABLE " + source + " DROP SYSTEM VERSIONING first.");
    }
  }

  private void carryOver(
      OpenPeriod entry, List<TypeChange> typeChanges, boolean wasStale, boolean touched)
      throws SQLException {
    TrackedTable tracking = entry.tracking();
    if (entry.sourceDropped()) {
      if (tracking.repairable()) {
        successions.endWithSource(entry);
      }
      return;
    }
    if (tracking.binding() == TrackedTable.Binding.UNPROVEN) {
      return;
    }
    boolean onlyAccess =
        tracking.schemaMatch() == SchemaMatch.EXACT
            && (!tracking.repairable()
                || (!touched
                    && !entry.keyIndexChanged()
                    && !entry.awaitsPrimaryKey()
                    && entry.hasNumbers(Column.of(database, tracking.source().toString()))));
    if (onlyAccess) {
      database.execute(RecorderCalls.share(entry.id()));
    } else if (!tracking.repairable()) {
      database.warn(
          "this role cannot update the history of %s. Its owner must run: %s"
              .formatted(tracking.source(), tracking.repairCommand()));
    } else if (entry.replaced() || entry.id() < 0) {
      successions.takeOver(entry, tracking.source(), typeChanges);
    } else {
      follow(
          TableChanges.of(
              database,
              entry,
              LockedTable.lock(database, tracking.source()).orElseThrow(),
              typeChanges),
          wasStale);
    }
  }

  private void follow(TableChanges change, boolean wasStale) throws SQLException {
    OpenPeriod entry = change.entry();
    rejectLoss(change);
    if (change.keyIsLost()) {
      // Nothing is recorded until a later statement of the transaction brings a primary key.
      return;
    }
    boolean valuesChanged = wasStale || valuesMayHaveChanged(change);
    if (valuesChanged) {
      database.query("SELECT hindsight.require_current(?::int)", entry.id());
    }
    PeriodStore registry = PeriodStore.open(database);
    TableLayout layout = new TrackingSetup(database, registry).follow(change, List.of());
    if (valuesChanged) {
      changes.compareWhole(layout.id());
    } else {
      registry.continuePeriod(layout.id());
      changes.replaced(entry.id(), layout.id());
    }
  }

  /**
   * Whether rows can differ from their open versions without a write: new defaults, types or keys.
   */
  private boolean valuesMayHaveChanged(TableChanges change) throws SQLException {
    OpenPeriod entry = change.entry();
    if (!change.swaps().isEmpty()
        || change.typeChanges().stream().anyMatch(type -> type.using().isPresent())
        || !change.options().get(Option.UNIQUE_KEY).equals(Optional.of(change.sameKey()))) {
      return true;
    }
    List<Column> stored = Column.of(database, entry.historyOid());
    List<Integer> numbers = entry.columnNumbers();
    for (Column column : change.source().columns()) {
      int index = numbers.indexOf(column.number());
      Optional<Column> old =
          Column.named(stored, index < 0 ? column.name() : entry.tracking().columns().get(index));
      if (index < 0
          ? column.filled() || old.isPresent()
          : !old.map(Column::baseType).equals(Optional.of(column.baseType()))) {
        return true;
      }
    }
    return false;
  }

  private void rejectLoss(TableChanges change) throws SQLException {
    OpenPeriod entry = change.entry();
    LockedTable source = change.source();
    if (change.keyIsLost() && !entry.keyIsPrimary() && !entry.hadPrimaryKey()) {
      throw dependency(source, entry, Option.UNIQUE_KEY);
    }
    if (change.keyIsLost()
        || (entry.keyIsPrimary() && !change.keyIsUnique() && entry.keyIndexChanged())) {
      // Migration tools replace a primary key in several statements.
      HindsightException refusal = dependency(source, entry, Option.UNIQUE_KEY);
      changes.atCommit(
          "the key of " + source.oid(),
          () -> {
            if (DatabaseFacts.isInstalled(database) && database.holds(WITHOUT_KEY, source.oid())) {
              throw refusal;
            }
          });
    }
    List<String> dropped = entry.missingFrom(source);
    for (Option option : List.of(Option.UPDATED_AT, Option.CHECK_COLS)) {
      Optional<String> text = entry.tracking().options().get(option);
      if (text.isPresent() && TermResolver.follow(text.get(), Map.of(), dropped).isEmpty()) {
        throw dependency(source, entry, option);
      }
    }
  }

  private static HindsightException dependency(
      LockedTable source, OpenPeriod entry, Option option) {
    return Problem.TRACKING_DEPENDS_ON_IT.because(
        "the system versioning of %s depends on (%s) as its %s"
            .formatted(source.name(), entry.tracking().options().get(option).orElse(""), option),
        "First run ALTER TABLE %s SET SYSTEM VERSIONING (%s = '...'), or DROP SYSTEM VERSIONING."
            .formatted(source.name(), option));
  }
}
