package dev.hindsight.internal.catalog;

import dev.hindsight.internal.lexer.NameRules;
import java.sql.SQLException;

/** Asks a database how it reads names. The answer holds for as long as the database exists. */
public final class NameRulesLoader {
  private static final String RULES =
      """
      SELECT getdatabaseencoding() AS encoding,
             coalesce(string_agg(chr(n), '' ORDER BY n), '') AS upper, coalesce(string_agg(folded, '' ORDER BY n), '') AS lower
      FROM generate_series(128, CASE WHEN pg_encoding_max_length(pg_char_to_encoding(getdatabaseencoding())) = 1
                                          AND getdatabaseencoding() <> 'SQL_ASCII' THEN 255 END) AS n,
           unnest(parse_ident(chr(n))) AS folded
      WHERE folded <> chr(n)""";

  private NameRulesLoader() {}

  public static NameRules load(Database database) throws SQLException {
    Row row = database.query(RULES).get(0);
    return new NameRules(row.text("encoding"), row.text("upper"), row.text("lower"));
  }
}
