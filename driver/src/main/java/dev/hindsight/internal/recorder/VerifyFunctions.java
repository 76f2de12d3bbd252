package dev.hindsight.internal.recorder;

import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.lexer.Quote;
import java.util.List;

/**
 * Generates {@code drift_N} and {@code damage_N}, which list each {@link Finding} with its key.
 * They run with their caller's rights, and fail rather than let a policy hide a row.
 */
final class VerifyFunctions {
  /** Where the table and its open versions disagree. */
  private static final String DRIFT =
      """
      SELECT CASE WHEN h.tableoid IS NULL AND (${has_null_key}) THEN ${NULL_KEY}
                  WHEN h.tableoid IS NULL THEN ${INSERTED}
                  WHEN s."hindsight present" THEN ${CHANGED}
                  WHEN num_nulls(${history_key}) = 0 THEN ${DELETED} END,
             CASE WHEN s."hindsight present" THEN ${key_text} ELSE ${history_key_text} END
      ${drift}
      UNION ALL
      SELECT ${DUPLICATE_KEY}, ${key_text} FROM ${source} AS s
      WHERE ${may_repeat} GROUP BY ${key} HAVING count(*) > 1 AND NOT (${has_null_key})""";

  /** Where the history contradicts itself. */
  private static final String DAMAGE =
      """
      SELECT DISTINCT finding, key FROM (
        SELECT CASE WHEN num_nulls(${history_key}) > 0 THEN ${NO_KEY}
                    WHEN ${starts} IS NULL THEN ${NO_START}
                    WHEN ${ends} < ${starts} THEN ${BACKWARDS}
                    WHEN ${open} AND lag(${open}) OVER versions THEN ${SEVERAL_OPEN}
                    WHEN lag(${ends}) OVER versions > ${starts} THEN ${OVERLAP} END AS finding,
               ${history_key_text} AS key
        FROM ${history} AS h${under_this_key}
        WINDOW versions AS (PARTITION BY ${history_key} ORDER BY ${ends}, ${starts})
      ) AS version""";

  private static final String FUNCTION =
      """
      CREATE FUNCTION hindsight.${name}_${id}() RETURNS TABLE (finding text, key text)
      LANGUAGE sql STABLE SET row_security = off${settings} AS ${body};
      GRANT EXECUTE ON FUNCTION hindsight.${name}_${id} TO PUBLIC""";

  private VerifyFunctions() {}

  static List<String> functions(TableLayout layout) {
    VersionColumns versions = layout.versions();
    Template template =
        SqlFragments.of(layout)
            .with("settings", TableObjects.pinnedSettings(layout))
            .with("key_text", layout.keyText("s."))
            .with("history_key", layout.keyOn("h."))
            .with("history_key_text", layout.keyText("h."))
            .with("may_repeat", !layout.keyIndex().isUnique())
            .with("starts", versions.starts("h."))
            .with("ends", versions.ends("h."))
            .with("open", versions.isOpen("h."))
            .with(
                "under_this_key",
                layout
                    .rekeyedAt()
                    .map(
                        at ->
                            " WHERE %s OR %s > %s"
                                .formatted(
                                    versions.isOpen("h."),
                                    versions.starts("h."),
                                    versions.fromInstant(at)))
                    .orElse(""));
    for (Finding finding : Finding.values()) {
      template = template.with(finding.name(), finding.literal());
    }
    return List.of(function(template, "drift", DRIFT), function(template, "damage", DAMAGE));
  }

  private static String function(Template template, String name, String query) {
    String findings =
        "SELECT * FROM (\n"
            + template.fill(query)
            + "\n) AS found (finding, key) WHERE found.finding IS NOT NULL";
    return template.with("name", name).with("body", Quote.body(findings)).fill(FUNCTION);
  }
}
