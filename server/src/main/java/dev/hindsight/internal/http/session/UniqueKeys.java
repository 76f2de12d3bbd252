package dev.hindsight.internal.http.session;

import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.lexer.Name;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The unique keys of the tables that a session has lately read, kept no longer than the driver
 * keeps its own facts. They decide only how a result is read, never what it holds.
 */
final class UniqueKeys {
  /** A key holds neither across a table's children nor in its past. */
  private static final String OF_TABLE =
      """
      SELECT ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute
                   WHERE attrelid = c.oid AND attnum = ANY ((indkey::int2[])[0 : indnkeyatts - 1])),
             ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = c.oid)
      FROM pg_catalog.pg_class c JOIN pg_catalog.pg_index ON indrelid = c.oid
      WHERE c.oid = pg_catalog.to_regclass(?) AND (relkind = 'p' OR NOT relhassubclass)
        AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
        AND COALESCE(pg_catalog.current_setting('%s', true), '') = ''"""
          .formatted(DatabaseFacts.AS_OF);

  private record Key(List<String> columns, Set<String> tableColumns) {}

  private final Connection connection;
  private final Map<Name, List<Key>> byTable = new HashMap<>();
  private long since = System.nanoTime();

  UniqueKeys(Connection connection) {
    this.connection = connection;
  }

  /** Call it only outside a transaction, which a failure to read the catalog would abort. */
  boolean limitToOneRow(KeyLookup lookup) throws SQLException {
    if (System.nanoTime() - since > Catalog.MAX_AGE.toNanos()) {
      forget();
    }
    List<Key> keys = byTable.get(lookup.table());
    if (keys == null) {
      keys = load(lookup.table());
      byTable.put(lookup.table(), keys);
    }
    return keys.stream()
        .anyMatch(
            key ->
                lookup.compared().containsAll(key.columns())
                    && key.tableColumns().containsAll(lookup.qualified()));
  }

  void forget() {
    byTable.clear();
    since = System.nanoTime();
  }

  private List<Key> load(Name table) throws SQLException {
    List<Key> keys = new ArrayList<>();
    try (PreparedStatement query = connection.prepareStatement(OF_TABLE)) {
      query.setString(1, table.toString());
      ResultSet rows = query.executeQuery();
      while (rows.next()) {
        keys.add(
            new Key(
                List.of((String[]) rows.getArray(1).getArray()),
                Set.of((String[]) rows.getArray(2).getArray())));
      }
    } catch (SQLException e) {
      // If the name is at fault, the client's own statement will say so, with its position.
      if (connection.isClosed() || "57014".equals(e.getSQLState())) {
        throw e;
      }
    }
    return keys;
  }
}
