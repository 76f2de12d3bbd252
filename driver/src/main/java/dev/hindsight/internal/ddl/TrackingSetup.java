package dev.hindsight.internal.ddl;

import com.google.common.base.Ascii;
import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Options;
import dev.hindsight.internal.catalog.StoredFormat;
import dev.hindsight.internal.catalog.TimeType;
import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.ddl.PeriodStore.TrackingPeriod;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.recorder.RecorderCalls;
import dev.hindsight.internal.recorder.TableLayout;
import dev.hindsight.internal.recorder.TableLayout.CapturedBy;
import dev.hindsight.internal.recorder.TableLayout.KeyIndex;
import dev.hindsight.internal.recorder.Term;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Sets a table's tracking up from its present layout and a set of options. ADD, SET, a migration
 * and a repair are all this one step: the old functions retire, and new ones take over.
 */
final class TrackingSetup {
  /** A row and its version must fit PostgreSQL's 1,664 columns together. */
  private static final int MAX_COLUMNS = 800;

  /** An index can tell values apart that are equal in their column. A constraint's index cannot. */
  private static final String HAS_CONSTRAINT =
      "EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conrelid = ?::oid AND contype IN ('p', 'u') AND conkey <@ ?::int2[])";

  /** What has led to it. */
  enum Occasion {
    ADD,
    SET,
    /** A migration or FILL HISTORY, neither of which names options. */
    CHANGE,
    /** The same for a repair, which also drops the triggers that the table no longer needs. */
    REPAIR
  }

  /**
   * @param options in terms of the source's present columns
   * @param keyIsPrimary whether the key is to follow the primary key
   * @param filled the columns that FILL HISTORY has given a past
   */
  record Request(
      Occasion occasion,
      LockedTable source,
      Options options,
      boolean keyIsPrimary,
      Optional<TableChanges> previous,
      List<String> filled) {}

  /**
   * Nothing is recorded yet: that waits for the commit.
   *
   * @param pastLacksKeys whether the key has changed to one that some past versions lack or share
   */
  record Result(TableLayout layout, boolean pastLacksKeys) {}

  private final Database database;
  private final PeriodStore periods;

  TrackingSetup(Database database, PeriodStore periods) {
    this.database = database;
    this.periods = periods;
  }

  /** Tracks a table again with the options that it has. */
  TableLayout follow(TableChanges change, List<String> filled) throws SQLException {
    return follow(Occasion.CHANGE, change, filled);
  }

  TableLayout follow(Occasion occasion, TableChanges change, List<String> filled)
      throws SQLException {
    return track(
            new Request(
                occasion,
                change.source(),
                change.options(),
                change.period().keyIsPrimary(),
                Optional.of(change),
                filled))
        .layout();
  }

  Result track(Request request) throws SQLException {
    LockedTable source = request.source();
    String historyOwner = requireHistoryOwner(source);
    if (request.occasion() == Occasion.ADD) {
      TrackingChecks.requireLocalRows(database, source);
    }
    if (source.columns().size() > MAX_COLUMNS) {
      throw Problem.TOO_MANY_COLUMNS.because(
          source.name()
              + " has more than "
              + MAX_COLUMNS
              + " columns, too many to compare in one query",
          "Move some of them to another table.");
    }
    Optional<OpenPeriod> previous = request.previous().map(TableChanges::period);
    int id = periods.admit(source);
    Triggers triggers = new Triggers(database);
    Optional<String> triggerFunction =
        needsTriggers(request)
            ? Optional.of(triggers.function(id, source, historyOwner))
            : Optional.empty();
    if (previous.isPresent()) {
      triggers.drop(previous.get(), triggerFunction);
      periods.replace(previous.get(), id);
    }

    Options given = request.options();
    TermResolver terms = new TermResolver(database, source, id);
    List<Term> key = terms.list(Option.UNIQUE_KEY, keyOption(source, given));
    Optional<Term> updatedAt = updatedAt(terms, given);
    Optional<String> checkCols =
        given.get(Option.CHECK_COLS).filter(list -> !Ascii.equalsIgnoreCase(list, "all"));
    List<Term> checked =
        checkCols.isPresent()
            ? terms.list(Option.CHECK_COLS, checkCols.get())
            : ColumnOptions.checkedByDefault(source, given);
    ColumnOptions.check(source, given, key, updatedAt, checked);
    Options options =
        given
            .with(Option.UNIQUE_KEY, Optional.of(TermResolver.text(key)))
            .with(Option.UPDATED_AT, updatedAt.map(term -> TermResolver.text(List.of(term))))
            .with(Option.CHECK_COLS, checkCols.map(list -> TermResolver.text(checked)));
    new OptionChecks(database).check(source, options);

    HistoryChoice history = HistoryChoice.of(database, source, options, previous);
    options = options.with(Option.HISTORY_TABLE, Optional.of(history.name().toString()));
    if (periods.format() == StoredFormat.TWO) {
      key =
          HistoryIndex.withFunctions(
              database, key, history.name(), historyOwner, options.timeZone());
    }
    if (previous.isPresent()) {
      HistoryIndex.dropFunctions(database, previous.get(), key);
    }
    Optional<TableChanges> change =
        request
            .previous()
            .filter(before -> before.period().tracking().history().equals(history.name()));
    Optional<OpenPeriod> predecessor = change.map(TableChanges::period);
    HistoryTable table = new HistoryTable(database, history.name(), options);
    if (!history.exists()) {
      if (previous.isPresent() && previous.get().historyDropped()) {
        database.warn(
            "the history table of "
                + source.name()
                + " was dropped directly, and its past with it. "
                + history.name()
                + " starts again");
      }
      table.create(source, updatedAt);
    }

    HistoryEditor editor = HistoryEditor.of(database, history.name());
    PastValues past =
        new PastValues(
            id,
            predecessor.isPresent()
                ? predecessor.get().columnSince()
                : periods.columnSince(history.name()),
            predecessor.map(period -> period.renamed(source)).orElse(Map.of()));
    request.filled().forEach(past::fill);
    new Exclusion(database, source, options, editor, predecessor).apply(history, past);
    List<Column> unconfirmed = alignColumns(source, change, history, editor, key, past, id);
    if (predecessor.isPresent()) {
      renameVersionColumns(predecessor.get(), options, editor);
    }
    VersionColumns versions = table.versionColumns();
    if (predecessor.isPresent()) {
      table.replaceOpenEnd(predecessor.get().tracking().versions(), versions);
    } else {
      table.rejectUnknownMarker(versions);
    }

    KeyIndex keyIndex = keyIndex(source, key);
    boolean sameKey = change.isPresent() && change.get().sameKey().equals(TermResolver.text(key));
    Optional<String> rekeyedAt =
        changeKey(
            request,
            change,
            new KeyChange(database, source.name(), history.name(), key, versions),
            sameKey,
            past);
    TableLayout layout =
        new TableLayout(
            id,
            periods.schema(),
            source.name(),
            source.isView(),
            source.surroundings(),
            history.name(),
            source.columns(),
            editor.columns(),
            key,
            keyIndex,
            updatedAt,
            checked,
            versions,
            (rekeyedAt.isPresent() ? rekeyedAt : periods.rekeyedAt(history.name()))
                .map(at -> Quote.literal(at) + "::timestamptz"),
            triggerFunction.isPresent() ? CapturedBy.TRIGGERS : CapturedBy.PROXY);
    if (history.adopted()) {
      new TrackingChecks(database, layout).requireWritable(historyOwner);
      if (periods.format() == StoredFormat.TWO) {
        editor.createAlterFunction(historyOwner);
      }
    } else {
      editor.alter("OWNER TO " + historyOwner);
    }
    if (history.exists() && predecessor.isEmpty()) {
      new TrackingChecks(database, layout).requireRoomForVersions(historyOwner);
    }
    if (editor.isOwner()) {
      ReplicaIdentity.ensure(database, layout);
    } else {
      ReplicaIdentity.rejectStalling(database, layout);
    }
    periods.createObjects(layout, triggerFunction, historyOwner);
    for (Column column : unconfirmed) {
      // An unseen USING gave the rows other values than a cast gave their versions.
      if (database.holds(layout.anyRowDiffersIn(column))) {
        past.lose(column.name());
      }
    }
    Set<TrackingPeriod.Trait> traits = EnumSet.noneOf(TrackingPeriod.Trait.class);
    if (request.keyIsPrimary()) {
      traits.add(TrackingPeriod.Trait.KEY_IS_PRIMARY);
    }
    if (request.occasion() != Occasion.ADD && previous.filter(OpenPeriod::inherited).isPresent()) {
      traits.add(TrackingPeriod.Trait.INHERITED);
    }
    boolean keepsState = request.occasion() != Occasion.ADD && request.occasion() != Occasion.SET;
    periods.insert(
        layout,
        new TrackingPeriod(
            previous,
            history,
            HistoryIndex.ensure(database, layout, editor, predecessor, sameKey),
            past.of(source.columns()),
            traits,
            predecessor.flatMap(OpenPeriod::editedAt).filter(at -> keepsState),
            rekeyedAt));
    database.execute(RecorderCalls.share(id));
    if (layout.hasTriggers()) {
      triggers.start(id);
    }
    return new Result(layout, rekeyedAt.isPresent());
  }

  /**
   * Other connections rely on a table's triggers until they hear that it has {@code capture =
   * 'proxy'}. So the triggers outlast that SET, and a repair drops them after its commit.
   */
  private static boolean needsTriggers(Request request) {
    return !request.source().isView()
        && (request.options().capturesByTrigger()
            || (request.occasion() != Occasion.REPAIR
                && request
                    .previous()
                    .filter(it -> it.period().tracking().hasTriggers())
                    .isPresent()));
  }

  /**
   * Gives the history the source's columns, and returns those that {@link ColumnTypeChange} is
   * unsure of.
   */
  private List<Column> alignColumns(
      LockedTable source,
      Optional<TableChanges> change,
      HistoryChoice history,
      HistoryEditor editor,
      List<Term> key,
      PastValues past,
      int id)
      throws SQLException {
    ColumnTypeChange retyping = new ColumnTypeChange(database, source, editor, past, id);
    List<Column> keyColumns = key.stream().flatMap(term -> term.inputs().stream()).toList();
    if (change.isEmpty()) {
      return retyping.align(
          column -> history.adopted() ? new Conversion.None() : new Conversion.Cast(),
          keyColumns,
          "");
    }
    OpenPeriod period = change.get().period();
    HistoryColumns columns = new HistoryColumns(editor);
    Map<String, String> renamed = period.renamed(source);
    Map<String, String> displaced = columns.rename(renamed);
    List<Column> unconfirmed =
        retyping.align(
            change.get()::conversion,
            keyColumns,
            TableChanges.liveRows(period, source, renamed, true));
    for (ColumnSwap swap : change.get().swaps()) {
      swap.apply(database, source, editor, displaced, past);
    }
    // Last, because a USING can name a column that its statement drops.
    columns.retire(
        period.dropped(source).stream().map(name -> displaced.getOrDefault(name, name)).toList());
    return unconfirmed;
  }

  private static void renameVersionColumns(OpenPeriod period, Options options, HistoryEditor editor)
      throws SQLException {
    Map<String, String> renamed = new HashMap<>();
    for (Option option : Option.META_COLUMNS) {
      String old = period.tracking().options().column(option);
      if (!old.equals(options.column(option))) {
        renamed.put(old, options.column(option));
      }
    }
    new HistoryColumns(editor).rename(renamed);
  }

  /** Gives the time from which versions have the key, if earlier ones may not. */
  private Optional<String> changeKey(
      Request request,
      Optional<TableChanges> change,
      KeyChange keys,
      boolean sameKey,
      PastValues past)
      throws SQLException {
    List<Column> columns = keys.key().stream().flatMap(term -> term.inputs().stream()).toList();
    Optional<Column> lost =
        columns.stream().filter(column -> past.isLost(column.name())).findFirst();
    boolean plain = Term.arePlain(keys.key());
    if (lost.isPresent() && (!plain || periods.format() == StoredFormat.ONE)) {
      throw Problem.WRONG_TYPE.because(
          "the past values of the key column "
              + lost.get().quoted()
              + " do not convert to "
              + lost.get().baseType(),
          "DROP SYSTEM VERSIONING, change the column, and track it in a new history_table.");
    }
    // A SET of any other columns is more likely a mistake, and is refused for the damage that it
    // does.
    boolean meant =
        request.occasion() != Occasion.SET
            || request.keyIsPrimary()
            || columns.stream().anyMatch(column -> past.since(column.name()) != 0);
    boolean retyped =
        change.stream()
            .flatMap(it -> it.typeChanges().stream())
            .anyMatch(it -> Column.named(columns, it.column()).isPresent());
    boolean changed = lost.isPresent() || retyped || (change.isPresent() && !sameKey);
    if (!changed || !plain || !meant || !keys.pastLacksKeys()) {
      return Optional.empty();
    }
    if (periods.format() == StoredFormat.ONE) {
      throw SharedSchema.needsUpgrade("a key that past versions of " + keys.source() + " lack");
    }
    keys.warn(
        change.stream()
            .flatMap(
                it ->
                    it.period().tracking().keyColumns().stream()
                        .map(name -> it.period().renamed(it.source()).getOrDefault(name, name)))
            .toList(),
        past);
    return database.query("SELECT to_json(clock_timestamp()) #>> '{}' AS at").get(0).optional("at");
  }

  private static String requireHistoryOwner(LockedTable source) throws SQLException {
    return source
        .historyOwner()
        .orElseThrow(
            () ->
                Problem.NOT_PERMITTED.because(
                    source.name()
                        + " forces row-level security on its owner, so hidden rows would be"
                        + " recorded as deleted",
                    "Run the statement as a role with BYPASSRLS, or use NO FORCE ROW LEVEL"
                        + " SECURITY."));
  }

  private static String keyOption(LockedTable source, Options options) throws SQLException {
    if (options.get(Option.UNIQUE_KEY).isEmpty() && source.primaryKey().isEmpty()) {
      throw Problem.NO_KEY.because(
          source.name() + " has no primary key to tell its rows apart by",
          "Add a primary key, or name the key: WITH (unique_key = 'column').");
    }
    return options.get(Option.UNIQUE_KEY).orElseGet(source::primaryKeyText);
  }

  private static Optional<Term> updatedAt(TermResolver terms, Options options) throws SQLException {
    Optional<String> text = options.get(Option.UPDATED_AT);
    if (text.isEmpty()) {
      return Optional.empty();
    }
    List<Term> list = terms.list(Option.UPDATED_AT, text.get());
    if (list.size() > 1) {
      throw Problem.INVALID_OPTION.because(
          "updated_at names more than one column", "Combine them, as in GREATEST(a, b).");
    }
    Column value = list.get(0).value();
    if (TimeType.of(value.baseType()).isEmpty()) {
      throw Problem.WRONG_TYPE.because(
          "updated_at is " + text.get() + ", which has type " + value.type(),
          "Give a column or expression of type timestamptz, timestamp or date.");
    }
    return Optional.of(list.get(0));
  }

  /** An index on the columns does not find an expression, or the rows of plain inheritance. */
  private KeyIndex keyIndex(LockedTable source, List<Term> key) throws SQLException {
    if (key.stream().anyMatch(Term.Computed.class::isInstance)) {
      return KeyIndex.NONE;
    }
    String index =
        database
            .query(
                """
                SELECT CASE WHEN relkind = 'r' AND relhassubclass THEN 'none'
                            ELSE hindsight.key_index(oid, ?::text[]) END AS index
                FROM pg_catalog.pg_class WHERE oid = ?::oid
                """,
                key.stream().map(term -> term.value().name()).toList(),
                source.oid())
            .get(0)
            .text("index");
    KeyIndex found = KeyIndex.valueOf(Ascii.toUpperCase(index));
    boolean mayDiffer =
        found == KeyIndex.UNIQUE && !key.stream().allMatch(term -> term.value().trueEquality());
    return mayDiffer
            && !database.holds(
                HAS_CONSTRAINT,
                source.oid(),
                key.stream().map(term -> term.value().number()).toList())
        ? KeyIndex.PLAIN
        : found;
  }
}
