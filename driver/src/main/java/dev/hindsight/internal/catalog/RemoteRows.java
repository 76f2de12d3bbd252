package dev.hindsight.internal.catalog;

/**
 * Tells the tables whose rows live on other servers. Those rows change without this database, and
 * no transaction covers both them and their versions. Each method takes an oid as SQL.
 */
public final class RemoteRows {
  /** What to do about such a table instead. */
  public static final String REMEDY =
      "Track the rows on the servers that hold them, or track a view over the table and record it with SNAPSHOT.";

  private RemoteRows() {}

  /** SQL for whether a partition or a child of the table, at any depth, is a foreign table. */
  public static String hasForeignPart(String table) {
    return """
        %s = ANY (ARRAY(
          WITH RECURSIVE above (oid) AS (
            SELECT inhparent FROM pg_catalog.pg_foreign_table JOIN pg_catalog.pg_inherits ON inhrelid = ftrelid
            UNION SELECT inhparent FROM above JOIN pg_catalog.pg_inherits ON inhrelid = above.oid)
          TABLE above))"""
        .formatted(table);
  }

  /**
   * SQL for whether Citus has moved the table's rows into shards. It gives each such table this
   * trigger, which unlike its own catalog can be looked for in any database.
   */
  public static String isDistributed(String table) {
    return """
        EXISTS (SELECT FROM pg_catalog.pg_trigger
                WHERE tgrelid = %s AND tgfoid = to_regproc('pg_catalog.citus_truncate_trigger'))"""
        .formatted(table);
  }
}
