package dev.hindsight.internal.catalog;

/** The key that a table is tracked by if {@code unique_key} names none. */
public final class DefaultKey {
  private DefaultKey() {}

  /**
   * SQL for its columns, which are none if the table has no such key. It is the primary key, or
   * else the oldest of the narrowest unique indexes whose columns are all NOT NULL.
   *
   * @param table the table's oid, as SQL
   */
  public static String columns(String table) {
    return """
        coalesce((
          SELECT listed.names FROM pg_catalog.pg_index i, LATERAL (
            SELECT array_agg(a.attname::text ORDER BY place), count(*) FILTER (WHERE a.attnotnull)
            FROM unnest(i.indkey[0:i.indnkeyatts - 1]) WITH ORDINALITY AS part (number, place)
            JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = number
          ) AS listed (names, not_null)
          WHERE i.indrelid = %s AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND listed.not_null = i.indnkeyatts
          ORDER BY i.indisprimary DESC, i.indnkeyatts, i.indexrelid LIMIT 1), '{}')"""
        .formatted(table);
  }
}
