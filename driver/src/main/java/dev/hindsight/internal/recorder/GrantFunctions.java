package dev.hindsight.internal.recorder;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.StoredFormat;
import dev.hindsight.internal.lexer.Quote;

/**
 * Generates {@code share_N}, which copies the source's grants and policies to the history. Under
 * row security, a version is shown only while its row is either visible or gone.
 */
final class GrantFunctions {
  /**
   * They stand beside the history and hold their SQL as text. So its policy neither keeps the
   * source from being dropped, nor needs the schema {@code hindsight} in a dump.
   */
  private static final String DEFINITIONS =
      """
      CREATE OR REPLACE FUNCTION ${visible}(${parameters}) RETURNS boolean
      LANGUAGE sql STABLE${settings} AS ${visible_body};
      CREATE OR REPLACE FUNCTION ${gone}(${parameters}) RETURNS boolean
      LANGUAGE sql STABLE SECURITY DEFINER${settings} AS ${gone_body};
      ALTER FUNCTION ${visible} OWNER TO CURRENT_USER;
      ALTER FUNCTION ${gone} OWNER TO CURRENT_USER;
      GRANT EXECUTE ON FUNCTION ${visible}, ${gone} TO PUBLIC""";

  private static final String VISIBLE =
      "SELECT EXISTS (SELECT FROM (SELECT ${arguments}) AS k, ${source} AS s WHERE ${source_has_key})";

  /** Only a role that can read the table may learn which keys it lacks. */
  private static final String GONE =
      """
      SELECT has_any_column_privilege(coalesce(nullif(current_setting('role'), 'none'), session_user), ${source_text}, 'SELECT')
             AND NOT EXISTS (SELECT FROM (SELECT ${arguments}) AS k, ${source} AS s WHERE ${source_has_key})""";

  private static final String SHARE =
      """
      CREATE FUNCTION hindsight.share_${id}() RETURNS void LANGUAGE sql SECURITY DEFINER
      SET search_path = pg_catalog, pg_temp AS ${share}""";

  private GrantFunctions() {}

  static String functions(TableLayout layout) {
    String schema = layout.history().parts().get(0);
    String version = layout.history() + ".";
    Template template =
        SqlFragments.of(layout)
            .with("settings", TableObjects.pinnedSettings(layout))
            .with("version_key", layout.keyOn(version))
            .with(
                "columns",
                Quote.literal(
                    layout.versions().names().stream()
                        .map(Quote::identifier)
                        .collect(joining(", "))));
    if (layout.format() == StoredFormat.ONE) {
      return inFormatOne(template.with("same_key", layout.sameKey("s.", version)));
    }
    template =
        template
            .with("visible", TableObjects.besideHistory(schema, "visible", layout.history()))
            .with("gone", TableObjects.besideHistory(schema, "gone", layout.history()))
            .with("parameters", layout.eachKey(", ", (term, k) -> term.value().baseType()))
            .with(
                "arguments",
                layout.eachKey(
                    ", ",
                    (term, k) -> "$" + k.substring(1) + term.value().collation() + " AS " + k));
    String definitions =
        template
            .with("visible_body", Quote.body(template.fill(VISIBLE)))
            .with("gone_body", Quote.body(template.fill(GONE)))
            .fill(DEFINITIONS);
    return share(
        template,
        Quote.literal(template.fill("${visible}(${version_key}) OR ${gone}(${version_key})"))
            + ", "
            + Quote.body(definitions));
  }

  private static String inFormatOne(Template template) {
    return template
            .with("body", Quote.body(template.with("arguments", "($1).*").fill(GONE)))
            .fill(
                """
                CREATE FUNCTION hindsight.gone_${id}(hindsight.key_${id}) RETURNS boolean
                LANGUAGE sql STABLE SECURITY DEFINER${settings} AS ${body};
                GRANT EXECUTE ON FUNCTION hindsight.gone_${id} TO PUBLIC;
                """)
        + share(
            template,
            Quote.literal(
                template.fill(
                    "EXISTS (SELECT FROM ${source} AS s WHERE ${same_key}) OR hindsight.gone_${id}(ROW(${version_key}))")));
  }

  private static String share(Template template, String policy) {
    String call =
        template
            .with("policy", policy)
            .fill("SELECT hindsight.share(${id}, ${columns}, ${policy})");
    return template.with("share", Quote.body(call)).fill(SHARE);
  }
}
