package dev.hindsight.recording;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Hindsight runs is planned the same whichever methods a client has disabled. */
class PlannerSettingsTest {
  private static final String ALL_OFF =
      DatabaseFacts.PLANNER_METHODS.stream()
          .map(name -> "SET " + name + " = off")
          .collect(joining("; "));

  private static final String SETTINGS =
      "SELECT string_agg(setting, ' ' ORDER BY name) FROM pg_settings WHERE name ~ '^(enable_|jit$)'";

  @AutoClose private final TestDatabase database = new TestDatabase();

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"IN_PROCESS, proxy", "EXTENDED_PROTOCOL, trigger"})
  void aWriteScansNeitherItsTablesNorTheCatalog(FrontEnd frontEnd, String capture)
      throws SQLException {
    Sql.run(
        database.connect(),
        "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT generate_series(1, 2000), 0",
        "ALTER TABLE t ADD SYSTEM VERSIONING WITH (capture = '" + capture + "')");
    Connection writer = database.connect(frontEnd);
    Sql.run(writer, ALL_OFF, "INSERT INTO t VALUES (0, 0)", "BEGIN");
    String settings = Sql.value(writer, SETTINGS);
    String scans =
        "SELECT pg_stat_get_xact_numscans('t'::regclass), pg_stat_get_xact_numscans('t_snapshot'::regclass),"
            + " pg_stat_get_xact_numscans('pg_attribute'::regclass)";
    String before = Sql.value(writer, scans);

    // DDL makes the session read the catalog again. A chained transaction keeps the counters.
    Sql.run(writer, "CREATE TABLE other ()", "INSERT INTO t VALUES (-1, 0)");
    assertThat(Sql.value(writer, SETTINGS)).isEqualTo(settings);
    Sql.run(
        writer,
        "COMMIT AND CHAIN",
        "INSERT INTO t VALUES (1, 1), (-2, 0) ON CONFLICT (id) DO UPDATE SET v = 1",
        "COMMIT AND CHAIN");

    assertThat(Sql.value(writer, scans)).isEqualTo(before);
    Sql.run(writer, "COMMIT");
    assertThat(Sql.value(writer, SETTINGS)).isEqualTo(settings);
    Invariants.check(database.direct());
  }

  /** The embedded PostgreSQL cannot compile, so this looks at the functions' settings. */
  @Test
  void noFunctionThatReadsATableIsCompiled() throws SQLException {
    Sql.run(
        database.connect(),
        "CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE t ADD SYSTEM VERSIONING WITH (capture = 'trigger')");

    assertThat(
            Sql.rows(
                database.direct(),
                """
                SELECT proname FROM pg_proc
                WHERE pronamespace = 'hindsight'::regnamespace AND 'jit=off' <> ALL (coalesce(proconfig, '{}'))
                  AND prosrc ~ '(FROM|JOIN) ((pg_catalog[.])?pg_[a-z_]+|hindsight[.][a-z_]+|public[.]t[a-z_]*)[[:space:]]'
                  -- These serve record_1 alone, and have its settings.
                  AND proname NOT IN ('batches_1', 'lock_keys_1', 'vacated_1', 'versions_1')"""))
        .isEmpty();
  }
}
