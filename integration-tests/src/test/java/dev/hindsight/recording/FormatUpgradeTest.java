package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Expect;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** From format 1, as its last release left it, to format 2. */
@Tag("slow")
class FormatUpgradeTest {
  private static final String UPGRADE =
      "ALTER TABLE accounts SET SYSTEM VERSIONING (strategy = 'check')";
  private static final String VERSIONS =
      "SELECT h::text FROM public.accounts_snapshot h UNION ALL SELECT h::text FROM public.members_snapshot h ORDER BY 1";

  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection direct;

  @BeforeAll
  static void createRole() throws SQLException {
    try (TestDatabase database = new TestDatabase()) {
      Sql.run(database.direct(), "CREATE ROLE tenant LOGIN");
    }
  }

  @BeforeEach
  void restore() throws Exception {
    ReleasedFormatTest.restore(database, "format-1-generation-2.sql");
    direct = database.direct();
    Sql.run(direct, "GRANT CREATE ON SCHEMA public TO tenant");
  }

  @Test
  void aSetUpgradesItAndAllThatWasStoredStillHolds() throws Exception {
    Connection connection = database.connect();
    Sql.run(
        connection,
        "UPDATE accounts SET balance = 12",
        "ALTER TABLE members ADD extra int",
        "SNAPSHOT");
    assertThat(format()).isEqualTo("1");
    List<String> versions = Sql.rows(direct, VERSIONS);
    List<String> tracked = Sql.rows(connection, "SHOW SYSTEM VERSIONING");

    Sql.run(connection, UPGRADE.replace("strategy = 'check'", "track_actor = 'true'"));

    assertThat(format()).isEqualTo("2");
    assertThat(Sql.rows(direct, VERSIONS)).isEqualTo(versions);
    // Nothing but the declarations is left to tell what is tracked, and what has been purged.
    assertThat(Sql.rows(connection, "SELECT table_name, keys FROM hindsight.erasures"))
        .containsExactly("public.accounts|1");
    Sql.run(direct, "TRUNCATE hindsight.periods, hindsight.purge_horizons, hindsight.format");
    Connection later = database.connect();
    assertThat(Sql.rows(later, "SHOW SYSTEM VERSIONING")).isEqualTo(tracked);
    Expect.assertState(
        "55000", () -> Sql.run(later, "SELECT * FROM members FOR SYSTEM_TIME AS OF '2024-01-15'"));
    assertThat(Sql.rows(later, "RESTORE TABLE accounts TO SYSTEM_TIME (SELECT at FROM moment)"))
        .containsExactly("0|1|0");

    // A view from before the upgrade goes on knowing what is purged.
    assertThat(Sql.rows(later, "TABLE members_in_june")).containsExactly("ann@x|2");
    Sql.run(later, "DELETE HISTORY FROM members BEFORE SYSTEM_TIME '2024-10-01'", "SNAPSHOT");
    Expect.assertState("55000", () -> Sql.run(later, "TABLE members_in_june"));
    Invariants.check(direct);
  }

  @Test
  void anotherOwnerWorksInEitherFormatAndGetsItsDeclarationAfterwards() throws Exception {
    Sql.run(
        database.connect("user=tenant"),
        "CREATE TABLE t (name text, v int)",
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
        "ALTER TABLE t ADD SYSTEM VERSIONING WITH (unique_key = 'lower(name)')",
        "INSERT INTO t VALUES ('A', 100)",
        "ALTER TABLE t ALTER v TYPE numeric(5,2) USING v / 100.0");
    assertThat(format()).isEqualTo("1");
    // The schema's owner is then one that has no right to the tenant's table.
    Sql.run(direct, "CREATE ROLE steward_" + database.name() + " LOGIN");
    Sql.run(
        direct,
        """
        DO $$ DECLARE statement text; BEGIN
          FOR statement IN
            SELECT 'ALTER SCHEMA hindsight'
            UNION ALL SELECT 'ALTER FUNCTION ' || oid::regprocedure FROM pg_proc
                      WHERE pronamespace = 'hindsight'::regnamespace AND proname !~ '\\d$'
            UNION ALL SELECT 'ALTER TABLE ' || oid::regclass FROM pg_class
                      WHERE relnamespace = 'hindsight'::regnamespace AND relkind IN ('r', 'v') AND relname !~ '\\d$'
          LOOP
            EXECUTE statement || ' OWNER TO steward_' || current_database();
          END LOOP;
        END $$""",
        "GRANT CREATE ON SCHEMA public TO PUBLIC");
    Sql.run(
        database.connect("user=steward_" + database.name()),
        "CREATE TABLE own (id int PRIMARY KEY)",
        "ALTER TABLE own ADD SYSTEM VERSIONING");
    assertThat(format()).isEqualTo("2");
    String declared = "SELECT to_regproc('public.hindsight_tracks_t') IS NOT NULL";

    Connection tenant = database.connect("user=tenant");
    Sql.run(
        tenant,
        "BEGIN",
        "UPDATE t SET v = 2",
        "DELETE HISTORY FROM t BEFORE SYSTEM_TIME '2001-01-01'");
    assertThat(Sql.value(tenant, declared)).isEqualTo("f");
    Sql.run(tenant, "COMMIT", "UPDATE t SET v = 3");

    assertThat(Sql.value(tenant, declared)).isEqualTo("t");
    assertThat(Sql.rows(tenant, "SELECT v FROM t FOR SYSTEM_TIME ALL ORDER BY 1"))
        .containsExactly("1.00", "2.00", "3.00");
    Expect.assertState(
        "55000", () -> Sql.run(tenant, "SELECT FROM t FOR SYSTEM_TIME AS OF '2000-01-01'"));
    Invariants.check(direct);
  }

  @Test
  void aSwapThatFormatOneCannotFollowUpgradesIt() throws Exception {
    Connection connection = database.connect();
    Sql.run(
        connection,
        "BEGIN",
        "CREATE TABLE fresh AS SELECT id, balance + 1 AS balance, note FROM accounts",
        "ALTER TABLE accounts RENAME TO previous",
        "ALTER TABLE fresh RENAME TO accounts",
        "COMMIT");
    assertThat(format()).isEqualTo("2");
    assertThat(Sql.rows(connection, "SELECT balance FROM accounts FOR SYSTEM_TIME ALL ORDER BY 1"))
        .containsExactly("10", "11", "12");
  }

  @Test
  void aTableThatWasReplacedGivesItsReadersAnErrorUntilItsOwnerComes() throws Exception {
    Sql.run(
        direct,
        "DROP TABLE public.accounts CASCADE",
        "CREATE TABLE public.accounts AS SELECT 1 AS id, 50 AS balance",
        "GRANT SELECT ON public.accounts TO tenant");
    Connection reader = database.connect("user=tenant", "asOf=2001-01-01");
    Expect.assertState("55000", () -> Sql.run(reader, "TABLE accounts"));

    assertThat(Sql.rows(database.connect(), "SNAPSHOT accounts"))
        .containsExactly("public.accounts|0|1|0");
    assertThat(Sql.rows(reader, "TABLE accounts")).isEmpty();
  }

  @Test
  void aDroppedTablesOidThatARestoreGaveToAnotherBindsNothing() throws Exception {
    Sql.run(
        direct,
        "CREATE TABLE public.stranger (email text, level int, at timestamp)",
        "UPDATE hindsight.tracking SET source = 'public.stranger' WHERE source = 'public.members'::regclass",
        "DROP TABLE public.members CASCADE");
    Connection connection = database.connect();
    String foreign = "SELECT count(*) FROM members_snapshot WHERE email = 'other@x'";

    Sql.run(connection, "INSERT INTO stranger VALUES ('other@x', 1, now())");
    assertThat(Sql.value(direct, foreign)).isEqualTo("0");
    Sql.run(connection, UPGRADE, "UPDATE stranger SET level = 2", "SNAPSHOT");
    assertThat(Sql.value(direct, foreign)).isEqualTo("0");
    assertThat(Sql.rows(connection, "SHOW SYSTEM VERSIONING"))
        .noneMatch(row -> row.contains("stranger"));
  }

  @Test
  void aSchemaWithoutItsRowsBlocksNothingAndCanBeTrackedAgain() throws Exception {
    Sql.run(
        direct,
        "TRUNCATE hindsight.format, hindsight.tracking, hindsight.purges, public.accounts, public.accounts_snapshot");
    Connection connection = database.connect();
    Sql.run(
        connection,
        "INSERT INTO accounts VALUES (1, 1)",
        "ALTER TABLE accounts ADD SYSTEM VERSIONING",
        "UPDATE accounts SET balance = 2");
    assertThat(format()).isEqualTo("2");
    assertThat(Sql.rows(connection, "SELECT balance FROM accounts FOR SYSTEM_TIME ALL ORDER BY 1"))
        .containsExactly("1", "2");
  }

  private String format() throws SQLException {
    return Sql.value(direct, "SELECT max(version) FROM hindsight.format");
  }
}
