package dev.hindsight.internal.lexer;

import com.google.common.base.Splitter;
import java.util.Set;

/** The key words of PostgreSQL 14 to 18 that cannot stand for any name without quotes. */
public final class Keywords {
  private static final Set<String> RESERVED =
      words(
          """
          all analyse analyze and any array as asc asymmetric both case cast check collate column
          constraint create current_catalog current_date current_role current_time current_timestamp
          current_user default deferrable desc distinct do else end except false fetch for foreign
          from grant group having in initially intersect into lateral leading limit localtime
          localtimestamp not null offset on only or order placing primary references returning select
          session_user some symmetric table then to trailing true union unique user using variadic
          when where window with
          """);

  private static final Set<String> FUNCTION_OR_TYPE_ONLY =
      words(
          """
          authorization binary collation concurrently cross current_schema freeze full ilike inner is
          isnull join left like natural notnull outer overlaps right similar tablesample verbose
          """);

  /** Those that may name a table or column, in some or all releases, but no function or type. */
  private static final Set<String> COLUMN_ONLY =
      words(
          """
          between bigint bit boolean char character coalesce dec decimal exists extract float greatest
          grouping inout int integer interval json json_array json_arrayagg json_exists json_object
          json_objectagg json_query json_scalar json_serialize json_table json_value least
          merge_action national nchar none normalize nullif numeric out overlay position precision real
          row setof smallint substring system_user time timestamp treat trim values varchar
          xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot
          xmlserialize xmltable
          """);

  private Keywords() {}

  /** Whether the lower-case word cannot be a table's name or alias. */
  public static boolean isReserved(String word) {
    return RESERVED.contains(word) || FUNCTION_OR_TYPE_ONLY.contains(word);
  }

  static boolean needsQuotes(String word) {
    return isReserved(word) || COLUMN_ONLY.contains(word);
  }

  private static Set<String> words(String text) {
    return Set.copyOf(Splitter.onPattern("\\s+").omitEmptyStrings().splitToList(text));
  }
}
