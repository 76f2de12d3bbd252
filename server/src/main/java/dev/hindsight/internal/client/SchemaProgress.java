package dev.hindsight.internal.client;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Tells which tables of a schema an ALTER SCHEMA has dealt with since it was last asked. */
public final class SchemaProgress implements LoadProgress.Reading {
  private static final String PERIODS =
      "SELECT source_name, id FROM hindsight.periods WHERE ended_at IS NULL AND (parse_ident(source_name))[1] = %s";

  private final Name schema;
  private SortedMap<String, Integer> ids;

  /** Make it just before the statement is sent. */
  public SchemaProgress(SqlClient client, Name schema) throws SQLException {
    this.schema = schema;
    this.ids = ids(client, schema);
  }

  @Override
  public List<String> news(SqlClient client) throws SQLException {
    SortedMap<String, Integer> now = ids(client, schema);
    MapDifference<String, Integer> difference = Maps.difference(ids, now);
    ids = now;
    List<String> lines = new ArrayList<>();
    difference.entriesOnlyOnLeft().keySet().forEach(table -> lines.add("Untracked " + table));
    difference.entriesDiffering().keySet().forEach(table -> lines.add("Changed " + table));
    difference.entriesOnlyOnRight().keySet().forEach(table -> lines.add("Tracked " + table));
    return lines;
  }

  private static SortedMap<String, Integer> ids(SqlClient client, Name schema) throws SQLException {
    SortedMap<String, Integer> ids = new TreeMap<>();
    if (client.holds("to_regclass('hindsight.periods') IS NOT NULL")) {
      client
          .query(
              PERIODS.formatted(Quote.literal(schema.last())),
              row -> Map.entry(row.getString(1), row.getInt(2)))
          .forEach(period -> ids.put(period.getKey(), period.getValue()));
    }
    return ids;
  }
}
