package dev.hindsight.internal.tracking;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.catalog.Tracking;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A current row of {@code hindsight.tracking}.
 *
 * @param columnNumbers those of the tracking's columns; empty if a restore has made them useless
 * @param lostPrimaryKey whether the key was the primary key by default, and no longer is
 */
record Entry(
    Tracking tracking,
    boolean keyIsPrimary,
    boolean lostPrimaryKey,
    boolean keyIndexChanged,
    List<Integer> columnNumbers) {

  private static final String QUERY =
      "SELECT "
          + Tracking.FIELDS
          + """
          , t.key_is_primary, t.key_index,
            hindsight.key_index(t.source, ARRAY(
              SELECT attname::text FROM pg_catalog.pg_attribute
              WHERE attrelid = t.source AND attname = ANY (t.key_columns) AND t.source_oid <> t.source
              UNION ALL
              SELECT attname::text FROM pg_catalog.pg_attribute
              WHERE attrelid = t.source AND t.source_oid = t.source
                AND t.column_names[array_position(t.column_numbers, attnum::int)] = ANY (t.key_columns)
            )) AS key_index_now,
            CASE WHEN t.source_oid = t.source THEN t.column_numbers::text[] END AS column_numbers
          FROM hindsight.tracking t WHERE t.ended_at IS NULL AND
          """;

  /** The entries that meet a condition over {@code t}, in the order of their ids. */
  static List<Entry> where(Database database, String condition, @Nullable Object... parameters)
      throws SQLException {
    List<Entry> entries = new ArrayList<>();
    for (Row row : database.query(QUERY + condition + " ORDER BY t.id", parameters)) {
      String index = row.text("key_index_now");
      entries.add(
          new Entry(
              Tracking.of(row),
              row.flag("key_is_primary"),
              row.flag("key_is_primary") && !index.equals("primary"),
              !index.equals(row.text("key_index")),
              row.list("column_numbers").stream().map(Integer::valueOf).toList()));
    }
    return entries;
  }

  int id() {
    return tracking.id();
  }

  boolean sourceDropped() {
    return tracking.source().parts().isEmpty();
  }

  boolean historyDropped() {
    return tracking.history().parts().isEmpty();
  }

  /** False where a column was dropped and added again under its name. */
  boolean hasNumbers(List<Column> columns) {
    return columnNumbers.equals(columns.stream().map(Column::number).toList());
  }

  /** The new names of the columns that were renamed since, by their old ones. */
  Map<String, String> renamed(Source source) {
    Map<String, String> renamed = new HashMap<>();
    source
        .columns()
        .forEach(
            column -> {
              int index = columnNumbers.indexOf(column.number());
              if (index >= 0 && !tracking.columns().get(index).equals(column.name())) {
                renamed.put(tracking.columns().get(index), column.name());
              }
            });
    return renamed;
  }

  /** The columns whose name the source has lost, other than by renaming. */
  List<String> dropped(Source source) {
    Map<String, String> renamed = renamed(source);
    return tracking.columns().stream()
        .filter(name -> !renamed.containsKey(name))
        .filter(name -> !source.columnNames().contains(name) || renamed.containsValue(name))
        .toList();
  }
}
