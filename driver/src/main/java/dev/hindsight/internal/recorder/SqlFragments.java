package dev.hindsight.internal.recorder;

import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.recorder.TableLayout.KeyIndex;

/** The SQL that a table's generated functions have in common. */
final class SqlFragments {
  /** Each key is found by index. A plan made while the table was tiny must not scan it later. */
  private static final String PROBE_PLANS =
      " SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off"
          + " SET enable_memoize = off SET enable_hashagg = off";

  static final String FREE_PLANS =
      " SET plan_cache_mode = force_custom_plan SET enable_seqscan = on SET enable_hashagg = on";

  /**
   * The rows {@code s} and open versions {@code h} that disagree. Keys are computed before the
   * join, because an expression can give a value for the NULLs of a missing row.
   */
  private static final String DRIFT =
      """
      FROM (SELECT true AS "hindsight present", ${source_keys}, s.* FROM ${source} AS s) AS s
          ${join} JOIN (SELECT h.tableoid, ${history_keys}, h.* FROM ${history} AS h WHERE ${live}) AS h ON ${same_key}
          WHERE num_nulls(s."hindsight k1", h."hindsight k1") > 0 OR ${changed}""";

  static final String TAKE_GATE =
      "ON CONFLICT (${fields}) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer";

  /** A row for each part of a stash, which holds an array of keys. */
  private static final String STASHED =
      "SELECT hindsight.stashed('hindsight.%1$s_${id}', n)::hindsight.key_${id}[]"
          + " FROM generate_series(0, hindsight.spilled('hindsight.%1$s_${id}')) AS n";

  private static final String CHANGED_SINCE =
      """
      RAISE serialization_failure USING
              MESSAGE = format('the tracking of %s changed after this transaction began', ${source_text}),
              HINT = 'Retry the transaction.'\
      """;

  private SqlFragments() {}

  /** Creates a function in PL/pgSQL. The head is its name, parameters, result and settings. */
  static String function(Template template, String head, String body) {
    return template.fill("CREATE FUNCTION hindsight." + head + " LANGUAGE plpgsql AS ")
        + Quote.body(template.fill(body));
  }

  /**
   * {@code s} is a source row, {@code h} a version and {@code k} a key. Names beside their columns
   * hold a space, so as not to clash.
   */
  static Template of(TableLayout layout) {
    String open = layout.versions().isOpen("h.");
    boolean indexed = layout.keyIndex() != KeyIndex.NONE;
    Template template =
        new Template()
            .with("id", layout.id())
            .with("source", layout.source())
            .with("history", layout.history())
            .with("source_text", Quote.literal(layout.source().toString()))
            .with("history_text", Quote.literal(layout.history().toString()))
            .with("time_type", layout.versions().fromType().sql())
            .with("key", layout.keyOn("s."))
            .with("key_name", Quote.literal(layout.keyName()))
            .with("fields", layout.eachKey(", ", (term, field) -> field))
            .with("own_key_text", layout.eachKey(", ", (term, field) -> "k." + field + "::varchar"))
            .with("source_has_key", layout.hasKey("s."))
            .with("history_has_key", layout.hasKey("h."))
            .with(
                "gate_has_key",
                layout.eachKey(
                    " AND ", (term, k) -> "gate." + k + " " + term.value().equals() + " k." + k))
            .with("has_null_key", layout.eachKey(" OR ", (term, k) -> term.on("s.") + " IS NULL"))
            .with(
                "source_keys",
                layout.eachKey(", ", (term, k) -> term.on("s.") + " AS \"hindsight " + k + '"'))
            .with(
                "history_keys",
                layout.eachKey(", ", (term, k) -> term.on("h.") + " AS \"hindsight " + k + '"'))
            .with(
                "same_key",
                layout.eachKey(
                    " AND ",
                    (term, k) ->
                        "s.\"hindsight %1$s\" %2$s h.\"hindsight %1$s\""
                            .formatted(k, term.value().equals())))
            // The fence forces one index probe a key, whatever the table's size was at planning.
            .with("fence", indexed ? " OFFSET 0" : "")
            .with("changed", layout.changed())
            .with("differs", layout.differsInAnyColumn())
            .with(
                "live",
                layout.versions().isNoDeletion("h.").map(is -> open + " AND " + is).orElse(open))
            .with("join", layout.options().recordsDeletes() ? "FULL" : "LEFT")
            // With row security off, a policy that would hide a live row raises an error instead.
            .with(
                "as_keeper",
                "SECURITY DEFINER SET row_security = off SET jit = off"
                    + TableObjects.pinnedSettings(layout)
                    + (indexed ? PROBE_PLANS : FREE_PLANS));
    for (RecorderCalls.KeyList stash : RecorderCalls.KeyList.values()) {
      template = template.withFilled(stash.label(), STASHED.formatted(stash.label()));
    }
    return template
        .withFilled("drift", DRIFT)
        .withFilled("changed_since", CHANGED_SINCE)
        .withFilled("take_gates", "ORDER BY ${fields}\n    " + TAKE_GATE);
  }
}
