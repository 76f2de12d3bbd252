package dev.hindsight.internal.catalog;

import static java.util.stream.Collectors.toSet;

import dev.hindsight.internal.lexer.Name;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How a table or view is built, which only some statements' plans need.
 *
 * @param historyColumns its history's, if it has one
 * @param defaults SQL for the value that a column gets by default, by the column's name
 * @param query a view's, with its names qualified
 * @param pastReads those of the relations in that query which are tracked, or lead to one that is
 */
public record TableStructure(
    List<Column> columns,
    List<Column> historyColumns,
    List<String> primaryKey,
    Map<String, String> defaults,
    Optional<String> query,
    Set<Name> pastReads) {
  private static final String DETAILS =
      """
      SELECT attname, hindsight.default_value(attrelid, attnum) AS default_value,
             EXISTS (SELECT FROM pg_catalog.pg_constraint
                     WHERE conrelid = attrelid AND contype = 'p' AND attnum = ANY (conkey)) AS in_primary_key
      FROM pg_catalog.pg_attribute WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
      """;

  private static final String PAST_READS =
      """
      WITH RECURSIVE reached(first, oid) AS (
        SELECT NULL::oid, ?::oid
        UNION
        SELECT COALESCE(first, d.refobjid), d.refobjid
        FROM reached
        JOIN pg_catalog.pg_class v ON v.oid = reached.oid AND v.relkind = 'v'
        JOIN pg_catalog.pg_rewrite r ON r.ev_class = v.oid AND r.ev_type = '1'
        JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid
                                   AND d.refclassid = v.tableoid AND d.refobjid <> v.oid
      )
      SELECT ARRAY[n.nspname, c.relname]::text[] AS name
      FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
      WHERE c.oid IN (SELECT first FROM reached JOIN hindsight.tracking t ON t.source = reached.oid AND t.ended_at IS NULL)
      """;

  static TableStructure of(Database database, Relation relation) throws SQLException {
    Optional<TrackedTable> tracking = relation.ownTracking();
    if (tracking.isEmpty()) {
      return ofView(database, relation);
    }
    List<String> primaryKey = new ArrayList<>();
    Map<String, String> defaults = new HashMap<>();
    for (Row column : database.query(DETAILS, relation.oid())) {
      column.optional("default_value").ifPresent(sql -> defaults.put(column.text("attname"), sql));
      if (column.flag("in_primary_key")) {
        primaryKey.add(column.text("attname"));
      }
    }
    String history =
        "SELECT history::oid FROM hindsight.tracking WHERE id = ?::int AND ended_at IS NULL LIMIT 1";
    return new TableStructure(
        Column.of(database, relation.oid()),
        Column.of(database, database.query(history, tracking.get().id()).get(0).text("history")),
        List.copyOf(primaryKey),
        Map.copyOf(defaults),
        Optional.empty(),
        Set.of());
  }

  private static TableStructure ofView(Database database, Relation view) throws SQLException {
    Set<Name> reads =
        database.query(PAST_READS, view.oid()).stream()
            .map(row -> new Name(row.list("name")))
            .collect(toSet());
    Optional<String> query =
        reads.isEmpty()
            ? Optional.empty()
            : database
                .query("SELECT hindsight.view_query(?::oid) AS query", view.oid())
                .get(0)
                .optional("query");
    return new TableStructure(List.of(), List.of(), List.of(), Map.of(), query, reads);
  }
}
