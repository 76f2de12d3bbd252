package dev.hindsight.internal.catalog;

import com.google.common.base.Ascii;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import java.util.List;
import java.util.Optional;

/**
 * A tracked table, as planning needs it.
 *
 * @param id names the table's functions; it changes whenever they are generated anew
 * @param columns the source's columns that the history holds
 * @param addedColumns those whose values the history has not held from its start
 * @param keyColumns the columns that the key is made from
 * @param superseded whether its functions are an earlier release's, and may miss a version
 * @param repairable whether the current role may generate the functions anew
 * @param continued whether the history table was made by somebody else, and keeps its own grants
 * @param accessChanged whether the history has yet to copy a change of grants or policies
 */
public record Tracking(
    int id,
    Name source,
    Name history,
    boolean isView,
    List<String> columns,
    List<String> addedColumns,
    List<String> keyColumns,
    VersionColumns versions,
    Fit fit,
    boolean superseded,
    boolean repairable,
    boolean continued,
    boolean accessChanged) {

  /**
   * Stands in the first line of {@code record_N}. Generation 1 has no such line. Its whole
   * comparison misses deletes where the key is an expression that gives a value for NULLs.
   */
  public static final int GENERATION = 2;

  /** The select list that {@link #of} reads, over {@code hindsight.tracking t}. */
  public static final String FIELDS =
      """
      t.id, t.column_names, t.key_columns, t.valid_from_type, t.valid_to_type, t.open_end,
      t.marks_deletes, t.continued, t.is_view, hindsight.fit(t.id) AS fit,
      NOT t.key_is_plain AND EXISTS (
        SELECT FROM pg_catalog.pg_proc
        WHERE proname = ('record_' || t.id)::name AND pronamespace = 'hindsight'::regnamespace
          AND NOT starts_with(prosrc, '-- Generation') OFFSET 0) AS superseded,
      ARRAY(SELECT name FROM unnest(t.column_names, t.column_since) AS c (name, since)
            WHERE since > 0) AS added_columns,
      NOT t.continued AND t.shared_access IS DISTINCT FROM hindsight.access(t.source, t.history) AS access_changed,
      (SELECT ARRAY[n.nspname, r.relname]::text[] FROM pg_catalog.pg_class r
       JOIN pg_catalog.pg_namespace n ON n.oid = r.relnamespace WHERE r.oid = t.source) AS source,
      (SELECT ARRAY[n.nspname, r.relname]::text[] FROM pg_catalog.pg_class r
       JOIN pg_catalog.pg_namespace n ON n.oid = r.relnamespace WHERE r.oid = t.history) AS history,
      (SELECT bool_and(pg_has_role(o.owner, 'USAGE')) FROM (
         SELECT relowner FROM pg_catalog.pg_class WHERE oid = t.source
         UNION ALL SELECT proowner FROM pg_catalog.pg_proc
         WHERE proname = ('record_' || t.id)::name AND pronamespace = 'hindsight'::regnamespace
       ) AS o (owner)) AS repairable,
      ARRAY(SELECT key FROM jsonb_each_text(t.options) ORDER BY key) AS option_names,
      ARRAY(SELECT value FROM jsonb_each_text(t.options) ORDER BY key) AS option_values
      """;

  /** How well the table's functions fit it after changes that were made around Hindsight. */
  public enum Fit {
    EXACT,
    /** They run, but leave something out, such as a new column. */
    PARTIAL,
    /** They record nothing until they are repaired. */
    BROKEN
  }

  /** A name is empty where its table has been dropped. */
  public static Tracking of(Row row) {
    return new Tracking(
        row.integer("id"),
        new Name(row.list("source")),
        new Name(row.list("history")),
        row.flag("is_view"),
        row.list("column_names"),
        row.list("added_columns"),
        row.list("key_columns"),
        new VersionColumns(
            Options.of(row.list("option_names"), row.list("option_values")),
            new TimeType(row.text("valid_from_type")),
            new TimeType(row.text("valid_to_type")),
            row.optional("open_end"),
            row.flag("marks_deletes")),
        Fit.valueOf(Ascii.toUpperCase(row.text("fit"))),
        row.flag("superseded"),
        row.flag("repairable"),
        row.flag("continued"),
        row.flag("access_changed"));
  }

  public Options options() {
    return versions.options();
  }

  /** What follows a table's name in the statement that repairs its tracking. */
  public static String repairClause(Options options) {
    return "SET SYSTEM VERSIONING (strategy = "
        + Quote.literal(options.choice(Option.STRATEGY))
        + ")";
  }

  /** Whether its functions should be generated anew. */
  public boolean needsRepair() {
    return fit != Fit.EXACT || superseded;
  }

  /** What to tell whoever has had it compared whole. */
  public Optional<String> supersededWarning() {
    return superseded
        ? Optional.of(
            "an earlier release's functions record "
                + source
                + ", and may miss its deletes until its owner runs: "
                + repairCommand())
        : Optional.empty();
  }

  public void requireWorking() throws HindsightException {
    if (fit == Fit.BROKEN) {
      throw Problem.WRONG_STATE.because(
          source + " was changed around Hindsight, and no longer fits its history",
          "Its owner must run " + repairCommand() + ".");
    }
  }

  public String repairCommand() {
    return "ALTER TABLE " + source + " " + repairClause(options());
  }
}
