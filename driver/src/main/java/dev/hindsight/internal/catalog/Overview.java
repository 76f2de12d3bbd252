package dev.hindsight.internal.catalog;

import static java.util.stream.Collectors.toSet;

import dev.hindsight.internal.error.Problem;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What holds for a whole database.
 *
 * @param tracked the unqualified names of the tracked tables, by tracking id
 * @param views the ids among them that only SNAPSHOT records
 * @param rebuilt the ids whose table was dropped and made anew around Hindsight
 * @param ungranted whether a restore left out the schema's grants, and this role can give them
 * @param frozen whether it was read from a snapshot that lasts for the whole transaction
 * @param outdated whether that snapshot was already older than {@link Catalog#MAX_AGE}
 * @param asOf the session's {@code hindsight.as_of}; empty if it is not set
 */
public record Overview(
    Map<Integer, String> tracked,
    Set<Integer> views,
    Set<Integer> rebuilt,
    boolean ungranted,
    Routines routines,
    boolean frozen,
    boolean outdated,
    String asOf) {
  /** The format of the schema {@code hindsight} that this release reads and writes. */
  private static final int FORMAT = 1;

  /** Whether the transaction reads from one snapshot throughout. */
  public static final String FROZEN =
      "current_setting('transaction_isolation') IN ('repeatable read', 'serializable')";

  /** The setting that puts a whole connection in the past. */
  public static final String AS_OF = "hindsight.as_of";

  static final String AS_OF_COLUMN =
      "COALESCE(current_setting('" + AS_OF + "', true), '') AS as_of";

  /** Reads pg_class, because to_regclass would see a schema that a frozen snapshot does not. */
  private static final String INSTALLED =
      """
      SELECT EXISTS (
        SELECT FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = 'hindsight' AND c.relname = 'own_tracking') AS installed,
        EXISTS (SELECT FROM pg_catalog.pg_namespace
                WHERE nspname = 'hindsight' AND NOT has_schema_privilege(oid, 'USAGE')) AS forbidden,
        clock_timestamp() - now() > interval '%s ms' AS old,
      """
              .formatted(Catalog.MAX_AGE.toMillis())
          + FROZEN
          + " AS frozen, "
          + AS_OF_COLUMN;

  private static final String CONTENTS =
      "SELECT (SELECT max(version) FROM hindsight.format) AS format, "
          + Routines.VERSION
          + """
          AS routines, array_agg(t.id::text) AS ids, array_agg(c.relname::text) AS names,
             array_agg(t.id::text) FILTER (WHERE t.is_view) AS views,
             CASE WHEN count(*) < (SELECT count(*) FROM hindsight.tracking WHERE ended_at IS NULL)
                  THEN ARRAY(SELECT id::text FROM hindsight.rebuilt()) END AS rebuilt,
             (SELECT nspacl IS NULL AND pg_has_role(nspowner, 'USAGE')
              FROM pg_catalog.pg_namespace WHERE nspname = 'hindsight') AS ungranted
      FROM hindsight.tracking t JOIN pg_catalog.pg_class c ON c.oid = t.source
          WHERE t.ended_at IS NULL
          """;

  public static boolean isInstalled(Database database) throws SQLException {
    return database.query(INSTALLED).get(0).flag("installed");
  }

  public static Overview load(Database database) throws SQLException {
    Row state = database.query(INSTALLED).get(0);
    boolean outdated = state.flag("frozen") && state.flag("old");
    if (!state.flag("installed")) {
      return new Overview(
          Map.of(),
          Set.of(),
          Set.of(),
          false,
          Routines.NONE,
          state.flag("frozen"),
          outdated,
          state.text("as_of"));
    }
    if (state.flag("forbidden")) {
      throw Problem.NOT_PERMITTED.because(
          "this role may not use the schema hindsight, so Hindsight cannot tell which tables are tracked",
          "Have its owner run SELECT hindsight.open_up().");
    }
    Row row = database.query(CONTENTS).get(0);
    if (row.optional("format").isEmpty()) {
      throw Problem.WRONG_STATE.because(
          "the schema hindsight is incomplete, as it is while a dump is being restored",
          "Wait for the restore to end. Run a restore with several jobs on PostgreSQL itself.");
    }
    if (row.integer("format") != FORMAT) {
      throw Problem.WRONG_STATE.because(
          "the schema hindsight has format " + row.text("format") + ", which is not " + FORMAT,
          "Upgrade this Hindsight to the release that last changed the database.");
    }
    Map<Integer, String> tracked = new HashMap<>();
    List<String> ids = row.list("ids");
    for (int i = 0; i < ids.size(); i++) {
      tracked.put(Integer.valueOf(ids.get(i)), row.list("names").get(i));
    }
    Routines routines =
        tracked.isEmpty() ? Routines.NONE : Routines.load(database, row.text("routines"));
    return new Overview(
        Map.copyOf(tracked),
        ids(row, "views"),
        ids(row, "rebuilt"),
        row.flag("ungranted"),
        routines,
        state.flag("frozen"),
        outdated,
        state.text("as_of"));
  }

  private static Set<Integer> ids(Row row, String column) {
    return row.list(column).stream().map(Integer::valueOf).collect(toSet());
  }

  public boolean tracksAnything() {
    return !tracked.isEmpty();
  }
}
