package dev.hindsight.internal.ddl;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Options;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.outline.Ddl.TypeChange;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What has become of an entry's table since the entry was made.
 *
 * @param sameKey the entry's key, in terms of the present columns
 * @param options the entry's likewise, with the primary key as the key where that follows it
 * @param keyIsLost whether a column of that key is missing
 * @param keyIsUnique whether an index keeps it so
 * @param unchanged the columns that have the name and type that the entry knew
 * @param typeChanges those of the statement that is being followed
 */
record TableChanges(
    OpenPeriod entry,
    LockedTable source,
    List<ColumnSwap> swaps,
    String sameKey,
    Options options,
    boolean keyIsLost,
    boolean keyIsUnique,
    List<String> unchanged,
    List<TypeChange> typeChanges) {

  /** A condition for {@link #liveRows}. */
  static final String HAS_ROW = "s.\"hindsight present\"";

  /** It changes nothing. */
  static TableChanges of(
      Database database, OpenPeriod entry, LockedTable source, List<TypeChange> typeChanges)
      throws SQLException {
    List<ColumnSwap> swaps = ColumnSwap.find(database, entry, source);
    Map<String, String> renamed = entry.renamed(source);
    // An option that named a column goes on to its copy under that name.
    Map<String, String> followed = new HashMap<>(renamed);
    for (String name : entry.tracking().columns()) {
      swaps.stream()
          .filter(
              swap ->
                  swap.isCopy()
                      && swap.survivor().equals(Optional.of(renamed.getOrDefault(name, name))))
          .forEach(swap -> followed.put(name, swap.column().name()));
    }
    Options options = follow(entry, source, followed);
    String sameKey = options.get(Option.UNIQUE_KEY).orElseThrow();

    List<String> key =
        entry.tracking().keyColumns().stream()
            .map(name -> followed.getOrDefault(name, name))
            .toList();
    boolean lost = !source.columnNames().containsAll(key);
    boolean unique =
        !lost
            && database.holds(
                "hindsight.key_index(?::oid, ?::text[]) IN ('primary', 'unique')",
                source.oid(),
                key);
    List<String> unchanged =
        database
            .query(
                "SELECT ARRAY(SELECT name FROM unnest(?::text[], ?::text[]) AS c (name, shape) WHERE shape = ANY (hindsight.shape(?::oid))) AS names",
                entry.tracking().columns(),
                entry.row().list("source_shape"),
                source.oid())
            .get(0)
            .list("names");
    boolean follows = entry.keyIsPrimary() ? !unique : lost && entry.hadPrimaryKey();
    if (follows && !source.primaryKey().isEmpty()) {
      options = options.with(Option.UNIQUE_KEY, Optional.of(source.primaryKeyText()));
      return new TableChanges(
          entry, source, swaps, sameKey, options, false, true, unchanged, typeChanges);
    }
    return new TableChanges(
        entry, source, swaps, sameKey, options, lost, unique, unchanged, typeChanges);
  }

  /**
   * A FROM list with its WHERE: each open version {@code h} and its row {@code s}, if it has one.
   * Keys are matched as text, because their type may be changing too.
   */
  static String liveRows(
      OpenPeriod entry, LockedTable source, Map<String, String> renamed, boolean historyFollowed) {
    TrackedTable table = entry.tracking();
    String sameKey =
        table.keyColumns().stream()
            .map(
                old -> {
                  String name = renamed.getOrDefault(old, old);
                  return source.columnNames().contains(name)
                      ? "s.%s::text = h.%s::text"
                          .formatted(
                              Quote.identifier(name),
                              Quote.identifier(historyFollowed ? name : old))
                      : "false";
                })
            .collect(joining(" AND "));
    return "%s AS h LEFT JOIN (SELECT true AS \"hindsight present\", * FROM %s) AS s ON %s WHERE %s"
        .formatted(table.history(), source.name(), sameKey, table.versions().isOpen("h."));
  }

  Conversion conversion(Column column) {
    List<TypeChange> changes =
        typeChanges.stream().filter(change -> change.column().equals(column.name())).toList();
    if (changes.size() == 1) {
      return changes
          .get(0)
          .using()
          .<Conversion>map(Conversion.Using::new)
          .orElseGet(Conversion.Cast::new);
    }
    List<Integer> numbers = entry.columnNumbers();
    int place = numbers.indexOf(column.number());
    String former = place < 0 ? column.name() : entry.tracking().columns().get(place);
    if (entry.tracking().wallTimeColumns().contains(former)) {
      return new Conversion.None();
    }
    boolean sameColumn =
        numbers.isEmpty() ? entry.tracking().columns().contains(former) : place >= 0;
    // The history of a dropped table holds text in the place of that table's own types.
    return sameColumn && !(entry.replaced() && unchanged.contains(former))
        ? new Conversion.Unseen(!entry.replaced())
        : new Conversion.Cast();
  }

  private static Options follow(OpenPeriod entry, LockedTable source, Map<String, String> renamed) {
    Options options = entry.tracking().options();
    List<String> dropped = entry.missingFrom(source);
    for (Option option : List.of(Option.UNIQUE_KEY, Option.UPDATED_AT, Option.CHECK_COLS)) {
      // A dropped column just leaves check_cols, unless it is the last. In a key it is an error.
      Optional<String> text = options.get(option);
      Optional<String> followed =
          text.map(
              list ->
                  TermResolver.follow(
                      list, renamed, option == Option.CHECK_COLS ? dropped : List.of()));
      options = options.with(option, followed.filter(list -> !list.isEmpty()).or(() -> text));
    }
    return entry.historyDropped()
        ? options
        : options.with(Option.HISTORY_TABLE, Optional.of(entry.tracking().history().toString()));
  }
}
