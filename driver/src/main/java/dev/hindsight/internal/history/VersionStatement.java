package dev.hindsight.internal.history;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.lexer.Quote;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The one statement that writes history. For the keys in {@code keys}, it compares each source row
 * with its last version, closes what has ended and inserts what is new, as of {@code clock}.
 */
final class VersionStatement {
  private static final String TEXT =
      """
      WITH state AS (
            SELECT k.*,
                   count(*) OVER (PARTITION BY ${fields}) AS copies,
                   s.hindsight_present IS NOT NULL AS present,
                   h.tableoid AS version_table, h.ctid AS version_row, ${last_id} AS last_id,
                   h.ctid IS NOT NULL AND ${open} AS open,
                   h.ctid IS NOT NULL AND ${live} AS live,
                   CASE WHEN ${open} THEN ${starts} ELSE ${closed} END AS boundary,
                   ${changed} AS changed,
                   ${unnoticed} AS unnoticed,
                   ${key_text} AS key_text,
                   ${updated_at} AS updated_at,
                   ${row}
            FROM (SELECT DISTINCT * FROM unnest(keys)) AS k
            LEFT JOIN LATERAL (
              SELECT true AS hindsight_present, s.* FROM ${source} AS s WHERE ${source_has_key}${fence}
            ) AS s ON true
            LEFT JOIN LATERAL (
              SELECT h.tableoid, h.ctid, h.* FROM ${history} AS h WHERE ${history_has_key}
              ORDER BY ${ends} DESC, ${starts} DESC LIMIT 1
            ) AS h ON true
          ), change AS (
            SELECT state.*,
                   CASE WHEN updated_at::${time_type} < ${never}
                             AND (boundary IS NULL OR updated_at::${time_type} > boundary)
                        THEN updated_at::${time_type}
                        ELSE GREATEST(clock, ${after_boundary}) END AS at
            FROM state
            WHERE copies = 1 AND CASE WHEN present THEN changed OR NOT live ELSE ${deleted} END
          ), closed AS (
            UPDATE ${history} AS h SET ${valid_to} = c.at${closed_by}
            FROM change AS c
            WHERE c.open AND h.ctid = c.version_row AND h.tableoid = c.version_table
            RETURNING 1
          ), opened AS (
            INSERT INTO ${history} (${columns})
            SELECT ${values},
                   md5(CASE WHEN NOT present THEN concat(last_id, '|', at::timestamp)
                            WHEN at = updated_at::${time_type} THEN key_text || '|' || updated_at::varchar
                            ELSE key_text || '|' || at::varchar END),
                   at, at, ${open_end}${deletion_flag}${opened_by}
        FROM change
            -- Reading "closed" makes it run first, which a unique index on open versions needs.
            WHERE ${opens} AND (SELECT count(*) FROM closed) >= 0
          )
          SELECT min(key_text) FILTER (WHERE copies > 1),
                 null_key OR bool_or(num_nulls(${fields}) > 0),
                 stale + count(*) FILTER (WHERE present AND live AND NOT changed AND unnoticed),
             ARRAY[counts[1] + count(*) FILTER (WHERE present AND NOT live),
                   counts[2] + count(*) FILTER (WHERE present AND live AND changed),
                   counts[3] + count(*) FILTER (WHERE NOT present AND ${deleted})]
      INTO duplicate, null_key, stale, counts
          FROM state""";

  private VersionStatement() {}

  static String of(Layout layout, Template common) {
    VersionColumns versions = layout.versions();
    String open = versions.isOpen("h.");
    List<String> targets = new ArrayList<>(layout.columns().stream().map(Column::quoted).toList());
    versions.dbtNames().forEach(name -> targets.add(Quote.identifier(name)));
    boolean attributed = layout.options().tracksActor();
    targets.addAll(VersionColumns.ACTOR_COLUMNS.subList(0, attributed ? 2 : 0));
    return common
        .with("last_id", versions.column("h.", Option.DBT_SCD_ID))
        .with("open", open)
        .with("closed", versions.closed("h."))
        .with("starts", versions.starts("h."))
        .with("ends", versions.ends("h."))
        .with("unnoticed", layout.options().byTimestamp() ? layout.edited() : "false")
        .with("key_text", layout.keyText("s."))
        .with("closed_by", versions.closedBy())
        .with("opened_by", attributed ? ", hindsight.role(), hindsight.actor()" : "")
        .with(
            "updated_at",
            layout
                .updatedAt()
                .map(term -> term.on("s."))
                .orElse("NULL::" + versions.fromType().sql()))
        .with("row", eachColumn(layout, ",\n             ", i -> value(layout, i) + " AS c" + i))
        .with("never", versions.openEnd().isPresent() ? versions.openEndValue() : "'infinity'")
        .with("after_boundary", versions.fromType().after("boundary"))
        .with("deleted", layout.options().recordsDeletes() ? "live" : "false")
        .with("valid_to", versions.column("", Option.DBT_VALID_TO))
        .with("columns", String.join(", ", targets))
        .with("values", eachColumn(layout, ", ", i -> "c" + i))
        .with("open_end", versions.openEndValue())
        .with(
            "deletion_flag",
            versions.marksDeletes() ? ", CASE WHEN present THEN 'False' ELSE 'True' END" : "")
        .with("opens", layout.options().writesDeletionRecords() ? "true" : "present")
        .fill(TEXT);
  }

  /** A deletion record copies the last stored version. */
  private static String value(Layout layout, int number) {
    String column = layout.columns().get(number - 1).quoted();
    return layout.options().writesDeletionRecords()
        ? "CASE WHEN s.hindsight_present IS NULL THEN h.%1$s ELSE s.%1$s END".formatted(column)
        : "s." + column;
  }

  private static String eachColumn(Layout layout, String separator, IntFunction<String> sql) {
    return IntStream.rangeClosed(1, layout.columns().size())
        .mapToObj(sql)
        .collect(joining(separator));
  }
}
