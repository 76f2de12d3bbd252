package dev.hindsight.internal.catalog;

import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.outline.KeyLookup;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** A table's unique keys that hold across all of its rows, those of its children included. */
public record UniqueKeys(List<List<String>> keys, Set<String> tableColumns) {
  private static final String OF_TABLE =
      """
      SELECT ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute
                   WHERE attrelid = c.oid AND attnum = ANY ((indkey::int2[])[0 : indnkeyatts - 1])) AS key,
             ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = c.oid) AS columns
      FROM pg_catalog.pg_class c JOIN pg_catalog.pg_index ON indrelid = c.oid
      WHERE c.oid = pg_catalog.to_regclass(?) AND (relkind = 'p' OR NOT relhassubclass)
        AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL""";

  static UniqueKeys load(Database database, Name table) throws SQLException {
    List<Row> rows = database.query(OF_TABLE, table);
    return new UniqueKeys(
        rows.stream().map(row -> row.list("key")).toList(),
        rows.isEmpty() ? Set.of() : Set.copyOf(rows.get(0).list("columns")));
  }

  public boolean limitToOneRow(KeyLookup lookup) {
    return tableColumns.containsAll(lookup.qualified())
        && keys.stream().anyMatch(lookup.compared()::containsAll);
  }
}
