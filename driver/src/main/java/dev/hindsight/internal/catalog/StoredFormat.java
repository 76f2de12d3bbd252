package dev.hindsight.internal.catalog;

import java.sql.SQLException;

/**
 * What a database has of the schema {@code hindsight}. Format 2 shows format 1's tables as views,
 * so most SQL serves both: only the schema's owner can upgrade it, and other roles must not have to
 * wait.
 */
public enum StoredFormat {
  /** Nothing, or only a part: a dump left the rest out, or is being restored. */
  NONE,
  ONE,
  TWO;

  /** Reads pg_class, because to_regclass would see a schema that a frozen snapshot does not. */
  static final String COLUMN =
      """
      (SELECT CASE
         WHEN EXISTS (SELECT FROM pg_catalog.pg_class WHERE relname = 'tracking' AND relnamespace = n.oid AND relkind = 'r')
         THEN CASE WHEN (SELECT count(*) FROM pg_catalog.pg_class
                         WHERE relname IN ('format', 'own_tracking', 'purges') AND relnamespace = n.oid) = 3 THEN 'ONE' END
         WHEN (SELECT count(DISTINCT relname) FROM pg_catalog.pg_class WHERE relname = ANY ('{%s}') AND relnamespace = n.oid) = %s
          AND (SELECT count(DISTINCT proname) FROM pg_catalog.pg_proc WHERE proname = ANY ('{%s}') AND pronamespace = n.oid) = %s
         THEN 'TWO' END
       FROM pg_catalog.pg_namespace n WHERE n.nspname = 'hindsight' LIMIT 1) AS stored_format"""
          .formatted(
              String.join(",", SchemaScripts.RELATIONS),
              SchemaScripts.RELATIONS.size(),
              String.join(",", SchemaScripts.FUNCTIONS),
              SchemaScripts.FUNCTIONS.size());

  public static StoredFormat of(Database database) throws SQLException {
    return of(database.query("SELECT " + COLUMN).get(0));
  }

  static StoredFormat of(Row row) {
    return row.optional("stored_format").map(StoredFormat::valueOf).orElse(NONE);
  }

  /**
   * SQL for a column that format 2 added to {@code hindsight.tracking t}. Where {@code t} lacks it,
   * its name is found one level further out.
   */
  public static String column(String name, String inFormatOne) {
    return "(SELECT (SELECT %1$s FROM (SELECT t.*) AS stored) FROM (SELECT %2$s) AS format_1 (%1$s))"
        .formatted(name, inFormatOne);
  }
}
