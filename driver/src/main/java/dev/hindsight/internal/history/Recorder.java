package dev.hindsight.internal.history;

import dev.hindsight.internal.catalog.Tracking;
import dev.hindsight.internal.history.Layout.KeyIndex;
import dev.hindsight.internal.lexer.Quote;
import java.util.List;
import java.util.Optional;

/**
 * Generates {@code record_N}, which a client calls just before COMMIT, and its helpers. It returns
 * how many rows were inserted, changed and deleted.
 */
final class Recorder {
  private static final String RECORD =
      """

      #variable_conflict use_variable
      DECLARE
        fit text := 'broken';
        clock ${time_type};
        keys hindsight.key_${id}[];
        duplicate text;
        null_key boolean := whole;
        stale bigint := 0;
        counts bigint[] := '{0,0,0}';
      BEGIN
        IF NOT (whole OR hindsight.holds_keys('hindsight.written_${id}') OR hindsight.holds_keys('hindsight.guessed_${id}')) THEN
          RETURN NULL;
        END IF;
        IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
          IF NOT EXISTS (SELECT FROM hindsight.tracking AS t WHERE t.id = ${id}) THEN
            RAISE serialization_failure USING
              MESSAGE = format('the tracking of %s changed after this transaction began', ${source_text}),
              HINT = 'Retry the transaction.';
          END IF;
        END IF;

        IF to_regclass(${source_text}) IS NOT NULL AND to_regclass(${history_text}) IS NOT NULL THEN
          fit := hindsight.fit_when_planned(${id}, ${source_text}, ${history_text});
        END IF;
        IF fit <> 'exact' THEN
          fit := hindsight.fit(${id});
          IF fit <> 'exact' AND NOT gates_only THEN
            RAISE WARNING USING MESSAGE = format(
              '%s was changed around Hindsight, and %s until its owner runs: ALTER TABLE %s %s',
              ${source_text},
              CASE fit WHEN 'broken' THEN 'is not recorded' ELSE 'may be recorded only in part' END,
              (SELECT t.source FROM hindsight.tracking AS t WHERE t.id = ${id}), ${repair});
          END IF;
          IF fit = 'broken' THEN
            RETURN NULL;
          END IF;
        END IF;

        -- A key's gate row lets one transaction at a time record it, and gives a serialization
        -- failure to one whose snapshot is older than the key's last version.
        IF NOT whole THEN
          INSERT INTO hindsight.gate_${id} AS gate
          SELECT DISTINCT k.*, pg_current_xact_id()
          FROM hindsight.batches_${id}(false) AS batch, unnest(batch) AS k
          WHERE num_nulls(${fields}) = 0
          ${take_gates};
        ELSIF instant IS NULL THEN
          PERFORM hindsight.compare_${id}();
        END IF;
        IF gates_only THEN
          RETURN NULL;
        END IF;

        IF instant IS NULL OR instant NOT BETWEEN transaction_timestamp() AND clock_timestamp() THEN
          instant := clock_timestamp();
        END IF;
        clock := instant;
        FOR keys IN SELECT * FROM hindsight.batches_${id}(whole) LOOP
          ${write_versions};
          IF duplicate IS NOT NULL THEN
            RAISE unique_violation USING
              MESSAGE = format('duplicate key in %s: more than one row has (%s) = (%s)',
                               ${source_text}, ${key_name}, duplicate),
              HINT = 'A tracked table needs one row a key. Remove the duplicate, or choose another unique_key.';
          END IF;
        END LOOP;

        IF null_key THEN
          IF EXISTS (SELECT FROM ${source} AS s WHERE ${has_null_key}) THEN
            RAISE not_null_violation USING
              MESSAGE = format('NULL key in %s: a row has no value for (%s)', ${source_text}, ${key_name}),
              HINT = 'Every row of a tracked table needs a key. Give it one, or choose another unique_key.';
          END IF;
        END IF;
        IF stale > 0 THEN
          RAISE WARNING USING MESSAGE = format(
            '%s changed row(s) of %s got no version, because updated_at did not advance', stale, ${source_text});
        END IF;
        IF whole THEN
          UPDATE hindsight.own_tracking AS t SET started_at = instant
          WHERE t.id = ${id} AND t.started_at IS NULL;
        END IF;
        -- A key that this transaction erased must not stay behind in its gate.
        IF current_setting('hindsight.erased', true) = 'true' THEN
          DELETE FROM hindsight.gate_${id} AS k
          WHERE writer = pg_current_xact_id() AND NOT EXISTS (SELECT FROM ${history} AS h WHERE ${history_has_key});
        END IF;
        RETURN counts;
      END
      """;

  /** Gives the keys to record, some thousands at a time. */
  private static final String BATCHES =
      """

      #variable_conflict use_variable
      DECLARE
        key hindsight.key_${id};
        keys hindsight.key_${id}[] := '{}';
      BEGIN
        IF whole THEN
          FOR key IN SELECT ${fields} FROM hindsight.gate_${id} WHERE writer = pg_current_xact_id() LOOP
            keys := keys || key;
            IF cardinality(keys) = 20000 THEN
              RETURN NEXT keys;
              keys := '{}';
            END IF;
          END LOOP;
          IF cardinality(keys) > 0 THEN
            RETURN NEXT keys;
          END IF;
          RETURN;
        END IF;

        RETURN QUERY SELECT * FROM (${written} UNION ALL ${guessed}) AS part (batch) WHERE cardinality(batch) > 0;
        FOR part IN 0..hindsight.spilled('hindsight.seen_${id}') LOOP
          keys := hindsight.stashed('hindsight.seen_${id}', part)::hindsight.key_${id}[];
          CONTINUE WHEN cardinality(keys) = 0;
          RETURN QUERY
          SELECT array_agg(k) FROM unnest(keys) AS k
          WHERE NOT EXISTS (SELECT FROM ${source} AS s WHERE ${source_has_key}${fence})
          HAVING count(*) > 0;
        END LOOP;
      END
      """;

  private static final String STASHED =
      "SELECT hindsight.stashed('hindsight.%1$s_${id}', n)::hindsight.key_${id}[]"
          + " FROM generate_series(0, hindsight.spilled('hindsight.%1$s_${id}')) AS n";

  /** How many of the guessed keys are those of rows that did change. */
  private static final String CONFIRMED =
      """
      BEGIN
        RETURN (
          SELECT count(*)
          FROM (SELECT DISTINCT k.* FROM (${guessed}) AS part (batch), unnest(batch) AS k) AS k
          LEFT JOIN LATERAL (
            SELECT true AS hindsight_present, s.* FROM ${source} AS s WHERE ${source_has_key}${fence}
          ) AS s ON true
          LEFT JOIN LATERAL (
            SELECT h.tableoid, h.* FROM ${history} AS h WHERE ${history_has_key} AND ${live} LIMIT 1
          ) AS h ON true
          WHERE has_any_column_privilege(hindsight.role(), ${source_text}, 'SELECT')
            AND CASE WHEN s.hindsight_present THEN h.tableoid IS NULL OR ${differs}
                     ELSE h.tableoid IS NOT NULL
                       OR ROW(k.*)::text IN (SELECT unnest(batch)::text FROM (${written}) AS part (batch)) END);
      END
      """;

  /** Takes the gate of every key whose row and open version disagree. */
  private static final String COMPARE =
      """

      BEGIN
        -- TRUNCATE and rewrites ignore snapshots: after another's, an old snapshot sees no rows.
        PERFORM FROM ${source} WHERE false;
        IF EXISTS (
          SELECT FROM pg_class AS c
          WHERE c.oid = ANY (ARRAY(SELECT relid FROM pg_partition_tree(${source_text})) || ${source_text}::regclass)
            AND c.relfilenode <> pg_relation_filenode(c.oid)
        ) THEN
          RAISE serialization_failure USING
            MESSAGE = format('%s was truncated or rewritten after this transaction began', ${source_text}),
            HINT = 'Retry the transaction.';
        END IF;

        INSERT INTO hindsight.gate_${id} AS gate
        SELECT DISTINCT k.*, pg_current_xact_id()
        FROM (
          SELECT ${either_key}
          ${drift}${duplicates}
        ) AS k (${fields})
        WHERE num_nulls(${fields}) = 0
        ${take_gates};
      END
      """;

  /** The rows {@code s} and open versions {@code h} that disagree. */
  private static final String DRIFT =
      """
      FROM (SELECT true AS hindsight_present, s.* FROM ${source} AS s) AS s
          ${join} JOIN (SELECT h.tableoid, h.* FROM ${history} AS h WHERE ${live}) AS h ON ${same_key}
          WHERE s.hindsight_present IS NULL OR h.tableoid IS NULL OR ${changed}""";

  private static final String DUPLICATES =
      "\n    UNION ALL\n    SELECT ${key} FROM ${source} AS s GROUP BY ${key} HAVING count(*) > 1";

  private static final String TAKE_GATES =
      """
      ORDER BY ${fields}
          ON CONFLICT (${fields}) DO UPDATE SET writer = excluded.writer WHERE gate.writer <> excluded.writer""";

  private static final String SIGNATURE =
      "(whole boolean, instant timestamptz DEFAULT NULL, gates_only boolean DEFAULT false)"
          + " RETURNS bigint[] LANGUAGE plpgsql";

  /** Each key is found by index. A plan made while the table was tiny must not scan it later. */
  private static final String PROBE_PLANS =
      " SET plan_cache_mode = force_generic_plan SET enable_seqscan = off"
          + " SET enable_bitmapscan = off";

  static final String FREE_PLANS =
      " SET plan_cache_mode = force_custom_plan SET enable_seqscan = on";

  private Recorder() {}

  static List<String> functions(Layout layout) {
    Template template = template(layout);
    String plans = layout.keyIndex() == KeyIndex.NONE ? FREE_PLANS : PROBE_PLANS;
    // With row security off, a policy that would hide a live row raises an error instead.
    String settings =
        " SECURITY DEFINER SET row_security = off SET jit = off"
            + TableObjects.pinnedSettings(layout)
            + plans;
    return List.of(
        template.fill(
                "CREATE FUNCTION hindsight.batches_${id}(whole boolean)"
                    + " RETURNS SETOF hindsight.key_${id}[] LANGUAGE plpgsql AS ")
            + Quote.body(template.fill(BATCHES)),
        template.fill("CREATE FUNCTION hindsight.compare_${id}() RETURNS void LANGUAGE plpgsql")
            + FREE_PLANS
            + " AS "
            + Quote.body(template.fill(COMPARE)),
        template.fill("CREATE FUNCTION hindsight.confirmed_${id}() RETURNS bigint LANGUAGE plpgsql")
            + settings
            + " AS "
            + Quote.body(template.fill(CONFIRMED)),
        "CREATE FUNCTION "
            + Calls.recordFunction(layout.id())
            + SIGNATURE
            + settings
            + " AS "
            + Quote.body(
                template
                    .with("write_versions", VersionStatement.of(layout, template))
                    .fill(RECORD)));
  }

  /** What an ended tracking's function becomes: clients that still call it must lose nothing. */
  static String retired(int id, Optional<Integer> successor) {
    String forward =
        successor
            .map(next -> Calls.recordFunction(next) + "(true, instant, gates_only)")
            .orElse("NULL");
    return "CREATE OR REPLACE FUNCTION "
        + Calls.recordFunction(id)
        + SIGNATURE
        + " AS "
        + Quote.body("BEGIN RETURN " + forward + "; END");
  }

  /** The parts that all of a table's functions are made of. */
  static Template template(Layout layout) {
    String open = layout.versions().isOpen("h.");
    Template template =
        new Template()
            .with("id", layout.id())
            .with("source", layout.source())
            .with("history", layout.history())
            .with("source_text", Quote.literal(layout.source().toString()))
            .with("history_text", Quote.literal(layout.history().toString()))
            .with("repair", Quote.literal(Tracking.repairClause(layout.options())))
            .with("time_type", layout.versions().fromType().sql())
            .with("key", layout.keyOn("s."))
            .with("key_name", Quote.literal(layout.keyName()))
            .with("fields", layout.eachKey(", ", (term, field) -> field))
            .with("history_has_key", layout.hasKey("h."))
            .with("source_has_key", layout.hasKey("s."))
            // The fence forces one index probe a key, whatever the table's size was at planning.
            .with("fence", layout.keyIndex() == KeyIndex.NONE ? "" : " OFFSET 0")
            .with("has_null_key", layout.eachKey(" OR ", (term, k) -> term.on("s.") + " IS NULL"))
            .with("changed", layout.changed())
            .with(
                "live",
                layout.versions().isNoDeletion("h.").map(is -> open + " AND " + is).orElse(open))
            .with("join", layout.options().recordsDeletes() ? "FULL" : "LEFT")
            .with(
                "either_key",
                layout.eachKey(
                    ", ", (term, k) -> "COALESCE(" + term.on("s.") + ", " + term.on("h.") + ")"))
            .with("same_key", layout.sameKey("s.", "h."));
    return template
        .with("written", template.fill(STASHED.formatted("written")))
        .with("guessed", template.fill(STASHED.formatted("guessed")))
        .with("differs", layout.differsInAnyColumn())
        .with("drift", template.fill(DRIFT))
        .with("take_gates", template.fill(TAKE_GATES))
        .with("duplicates", layout.keyIndex().isUnique() ? "" : template.fill(DUPLICATES));
  }
}
