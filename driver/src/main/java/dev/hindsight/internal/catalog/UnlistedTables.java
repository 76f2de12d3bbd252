package dev.hindsight.internal.catalog;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Tables that have a history, but that the schema {@code hindsight} does not show to this role as
 * tracked. Only their unqualified names are known. No other table may suffer from that.
 */
public record UnlistedTables(Cause cause, Set<String> names, StoredNames storedNames) {
  public static final UnlistedTables NONE =
      new UnlistedTables(Cause.SCHEMA_MISSING, Set.of(), StoredNames.CURRENT);

  /** A condition on {@code pg_proc}. The backtick is the character after the underscore. */
  public static final String IS_DECLARATION =
      "proname > 'hindsight_tracks_' AND proname < 'hindsight_tracks`'";

  /** It must not fail for any text, so it parses no JSON. */
  private static final String DECLARED =
      """
      SELECT ARRAY(
        SELECT c.relname::text FROM pg_catalog.pg_proc p
        JOIN pg_catalog.pg_class c ON c.relkind IN ('r', 'p', 'v', 'm') AND pg_has_role(p.proowner, c.relowner, 'USAGE')
         AND (c.relnamespace = p.pronamespace OR p.pronamespace = to_regnamespace('hindsight'))
         AND replace(replace(c.relname, '"', ''), '$', '') = regexp_replace(
               substring(p.prosrc FROM '"source_name": "(?:[a-z0-9_]+|[\\\\]".*?[\\\\]")[.]([^\\n]*)",'), '[\\\\]("|u0024)', '', 'g')
        WHERE %s) AS names"""
          .formatted(IS_DECLARATION);

  /** Why they are not shown. */
  public enum Cause {
    /**
     * Their declarations came with a dump that had no schema {@code hindsight}, or it is damaged.
     */
    SCHEMA_MISSING,
    /** A dump without grants has left that schema closed to this role. */
    FORBIDDEN,
    /** This session may read no view, as pg_dump's may not. */
    RESTRICTED,
    /** In format 1, they have taken the place of a tracked table. */
    REBUILT
  }

  static UnlistedTables declared(Database database, StoredNames storedNames, Cause cause)
      throws SQLException {
    return new UnlistedTables(
        cause, Set.copyOf(database.query(DECLARED).get(0).list("names")), storedNames);
  }

  /** Whether it is the database that needs a repair, and not this session that is kept out. */
  public boolean isRepairable() {
    return !names.isEmpty() && (cause == Cause.SCHEMA_MISSING || cause == Cause.REBUILT);
  }

  static HindsightException forbidden(StoredNames storedNames, String consequence) {
    return Problem.NOT_PERMITTED.because(
        "this role may not use the schema hindsight, " + consequence,
        storedNames.apply("Have its owner run SELECT hindsight.reset_grants()."));
  }

  public List<Name> among(List<Name> tables) {
    return tables.stream().filter(table -> names.contains(table.last())).toList();
  }

  /** For a statement that needs the history of one of them. */
  public HindsightException refusal(Object table) {
    return switch (cause) {
      case FORBIDDEN -> forbidden(storedNames, "which the history of " + table + " needs");
      case RESTRICTED ->
          Problem.WRONG_STATE.because(
              "the history of " + table + " needs views, which this session may not read",
              "Run RESET restrict_nonsystem_relation_kind.");
      case SCHEMA_MISSING ->
          Problem.WRONG_STATE.because(
              table + " is tracked, but the schema hindsight is missing or incomplete",
              "If a restore is under way, wait for its end. Otherwise have the table's owner run SNAPSHOT, with the right to create that schema.");
      case REBUILT ->
          Problem.WRONG_STATE.because(
              table + " was replaced directly, and has not adopted its history yet",
              "Have its owner run SNAPSHOT.");
    };
  }

  /**
   * For a write to one of them, which goes ahead unless a grant or a RESET would let it be
   * recorded.
   */
  public Warning warning(Name table) throws HindsightException {
    if (!isRepairable()) {
      throw refusal(table);
    }
    return Warning.of(table + " has a history, and is not recorded until its owner runs SNAPSHOT")
        .orIfStrict(
            table + " has a history, but this write to it would not be recorded",
            "Have its owner run SNAPSHOT.");
  }
}
