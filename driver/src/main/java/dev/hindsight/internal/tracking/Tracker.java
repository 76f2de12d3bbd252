package dev.hindsight.internal.tracking;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Options;
import dev.hindsight.internal.catalog.TimeType;
import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.history.Calls;
import dev.hindsight.internal.history.Layout;
import dev.hindsight.internal.history.Layout.KeyIndex;
import dev.hindsight.internal.history.Term;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sets a table's tracking up from its present shape and a set of options. ADD, SET, a migration and
 * a repair are all this one step: the old functions retire, and new ones take over.
 */
final class Tracker {
  /** A row and its version must fit PostgreSQL's 1,664 columns together. */
  private static final int MAX_COLUMNS = 800;

  /** An index can tell values apart that are equal in their column. A constraint's index cannot. */
  private static final String HAS_CONSTRAINT =
      "EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conrelid = ?::oid AND contype IN ('p', 'u') AND conkey <@ ?::int2[])";

  private final Database database;
  private final Registry registry;

  Tracker(Database database) {
    this.database = database;
    this.registry = new Registry(database);
  }

  /**
   * Gives the new layout. Nothing is recorded yet: that waits for the commit.
   *
   * @param given options in terms of the source's present columns
   */
  Layout track(Source source, Options given, Optional<Entry> previous) throws SQLException {
    String keeper = keeper(source);
    if (source.columns().size() > MAX_COLUMNS) {
      throw Problem.TOO_MANY_COLUMNS.because(
          source.name()
              + " has more than "
              + MAX_COLUMNS
              + " columns, too many to compare in one query",
          "Move some of them to another table.");
    }
    int id = registry.nextId();
    if (previous.isPresent()) {
      registry.retire(previous.get(), Optional.of(id));
    }

    Terms terms = new Terms(database, source, id);
    boolean keyIsPrimary = given.get(Option.UNIQUE_KEY).isEmpty();
    List<Term> key = terms.list(Option.UNIQUE_KEY, keyOption(source, given));
    Optional<Term> updatedAt = updatedAt(terms, given);
    Optional<String> checkCols =
        given.get(Option.CHECK_COLS).filter(list -> !Ascii.equalsIgnoreCase(list, "all"));
    List<Term> checked =
        checkCols.isPresent()
            ? terms.list(Option.CHECK_COLS, checkCols.get())
            : source.columns().stream().<Term>map(Term.Plain::new).toList();
    Options options =
        given
            .with(Option.UNIQUE_KEY, Optional.of(Terms.text(key)))
            .with(Option.UPDATED_AT, updatedAt.map(term -> Terms.text(List.of(term))))
            .with(Option.CHECK_COLS, checkCols.map(list -> Terms.text(checked)));
    new OptionChecks(database).check(source, options);

    HistoryChoice history = HistoryChoice.of(database, source, options);
    options = options.with(Option.HISTORY_TABLE, Optional.of(history.name().toString()));
    Optional<Entry> predecessor =
        previous.filter(entry -> entry.tracking().history().equals(history.name()));
    HistoryTable table = new HistoryTable(database, history.name(), options);
    HistoryColumns columns = new HistoryColumns(database, history.name(), id);
    if (!history.exists()) {
      if (previous.isPresent() && previous.get().historyDropped()) {
        database.warn(
            "the history table of "
                + source.name()
                + " was dropped around Hindsight, and its past with it. "
                + history.name()
                + " starts anew");
      }
      table.create(source, updatedAt);
    } else if (predecessor.isPresent()) {
      follow(predecessor.get(), source, options, columns);
    }
    VersionColumns versions = table.versionColumns();
    if (predecessor.isPresent()) {
      table.replaceOpenEnd(predecessor.get().tracking().versions(), versions);
    } else {
      table.rejectUnknownMarker(versions);
    }
    Map<Column, Boolean> retyped =
        columns.align(
            source.columns(), key.stream().flatMap(term -> term.inputs().stream()).toList());

    Layout layout =
        new Layout(
            id,
            source.name(),
            source.isView(),
            history.name(),
            source.columns(),
            columns.columns(),
            key,
            keyIndex(source, key),
            updatedAt,
            checked,
            versions);
    if (history.continued()) {
      new Soundness(database, layout).requireWritable(keeper);
    } else {
      database.execute("ALTER TABLE " + history.name() + " OWNER TO " + keeper);
    }
    registry.allowReplication(history.name());
    registry.createObjects(layout, keeper);
    registry.insert(
        layout,
        previous.map(Entry::id),
        history.continued(),
        keyIsPrimary,
        columnSince(
            layout, predecessor.map(entry -> entry.renamed(source)).orElse(Map.of()), retyped));
    database.execute(Calls.share(id));
    return layout;
  }

  /**
   * The entry's options, in terms of the source's present columns and the history's present name.
   */
  static Options carriedOver(Entry entry, Source source) throws SQLException {
    Options options = entry.tracking().options();
    Map<String, String> renamed = entry.renamed(source);
    List<String> dropped = entry.dropped(source);
    for (Option option : List.of(Option.UNIQUE_KEY, Option.UPDATED_AT, Option.CHECK_COLS)) {
      // A dropped column just leaves check_cols, unless it is the last. In a key it is an error.
      Optional<String> text = options.get(option);
      Optional<String> followed =
          text.map(
              list ->
                  Terms.follow(list, renamed, option == Option.CHECK_COLS ? dropped : List.of()));
      options = options.with(option, followed.filter(list -> !list.isEmpty()).or(() -> text));
    }
    if (entry.keyIsPrimary() && !entry.lostPrimaryKey()) {
      // Kept where the primary key was made anew in another order, which would change every id.
      Optional<String> primary = Optional.of(primaryKey(source));
      if (options.get(Option.UNIQUE_KEY).equals(primary)) {
        options = options.with(Option.UNIQUE_KEY, Optional.empty());
      }
    }
    Name history = entry.tracking().history();
    return entry.historyDropped()
        ? options
        : options.with(Option.HISTORY_TABLE, Optional.of(history.toString()));
  }

  /** RESTORE must not take the NULLs from before a column was added for its values. */
  private List<Integer> columnSince(
      Layout layout, Map<String, String> renamed, Map<Column, Boolean> retyped)
      throws SQLException {
    Map<String, Integer> before = registry.columnSince(layout.history());
    Map<String, Integer> since = new HashMap<>(before);
    since.keySet().removeAll(renamed.keySet());
    renamed.forEach((old, name) -> since.put(name, before.getOrDefault(old, layout.id())));
    for (Map.Entry<Column, Boolean> column : retyped.entrySet()) {
      // USING gave the rows other values than a cast gave their versions.
      if (!column.getValue() || database.holds(layout.anyRowDiffersIn(column.getKey()))) {
        since.remove(column.getKey().name());
      }
    }
    return layout.columns().stream()
        .map(column -> since.getOrDefault(column.name(), before.isEmpty() ? 0 : layout.id()))
        .toList();
  }

  private static void follow(Entry entry, Source source, Options options, HistoryColumns columns)
      throws SQLException {
    for (String dropped : entry.dropped(source)) {
      columns.retire(dropped);
    }
    Map<String, String> renamed = new HashMap<>(entry.renamed(source));
    for (Option option : Option.META_COLUMNS) {
      String old = entry.tracking().options().column(option);
      if (!old.equals(options.column(option))) {
        renamed.put(old, options.column(option));
      }
    }
    columns.rename(renamed);
  }

  private static String keeper(Source source) throws SQLException {
    return source
        .keeper()
        .orElseThrow(
            () ->
                Problem.NOT_PERMITTED.because(
                    source.name()
                        + " forces row-level security on its owner, so hidden rows would be"
                        + " recorded as deleted",
                    "Run the statement as a role with BYPASSRLS, or use NO FORCE ROW LEVEL"
                        + " SECURITY."));
  }

  private static String keyOption(Source source, Options options) throws SQLException {
    if (options.get(Option.UNIQUE_KEY).isEmpty() && source.primaryKey().isEmpty()) {
      throw Problem.NO_KEY.because(
          source.name() + " has no primary key to tell its rows apart by",
          "Add a primary key, or name the key: WITH (unique_key = 'column').");
    }
    return options.get(Option.UNIQUE_KEY).orElseGet(() -> primaryKey(source));
  }

  private static String primaryKey(Source source) {
    return source.primaryKey().stream().map(Quote::identifier).collect(joining(", "));
  }

  private static Optional<Term> updatedAt(Terms terms, Options options) throws SQLException {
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
  private KeyIndex keyIndex(Source source, List<Term> key) throws SQLException {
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
    boolean doubtful =
        found == KeyIndex.UNIQUE && !key.stream().allMatch(term -> term.value().trueEquality());
    return doubtful
            && !database.holds(
                HAS_CONSTRAINT,
                source.oid(),
                key.stream().map(term -> term.value().number()).toList())
        ? KeyIndex.PLAIN
        : found;
  }
}
