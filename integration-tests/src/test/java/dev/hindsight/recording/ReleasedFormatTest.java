package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.hindsight.testing.Expect;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Databases as releases left them. Each is the pg_dump of what {@code formats/story.sql} made under
 * that release, and must never be edited.
 */
class ReleasedFormatTest {
  private static final String GENERATIONS =
      """
      SELECT source::text, coalesce(substring(prosrc FROM '^-- Generation ([0-9]+)'), '1')
      FROM hindsight.tracking JOIN pg_proc ON proname = 'record_' || id WHERE ended_at IS NULL ORDER BY 1""";

  @ParameterizedTest
  @ValueSource(strings = {"format-1.sql", "format-1-generation-2.sql", "format-2.sql"})
  void opensWholeAndGoesOnRecording(String dump) throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      restore(database, dump);
      Connection connection = database.connect();

      assertThat(Sql.rows(connection, "VERIFY SYSTEM VERSIONING"))
          .containsExactly(
              "public.accounts|sound|null|0",
              "public.members|sound|null|0",
              "public.rich|sound|null|0");
      assertThat(Sql.rows(connection, "SELECT * FROM members_in_june")).containsExactly("ann@x|2");
      Expect.assertState(
          "55000",
          () -> Sql.run(connection, "SELECT * FROM members FOR SYSTEM_TIME AS OF '2024-01-15'"));
      assertThat(Sql.rows(connection, "SELECT table_name, keys FROM hindsight.erasures"))
          .containsExactly("public.accounts|1");

      Sql.run(
          connection,
          "UPDATE accounts SET balance = 12",
          "UPDATE members SET level = 4, at = '2024-12-01'",
          "ALTER TABLE accounts RENAME balance TO amount",
          "RESTORE TABLE accounts TO SYSTEM_TIME (SELECT at FROM moment)");
      assertThat(
              Sql.rows(
                  connection,
                  "SELECT amount, hindsight_opened_actor FROM accounts FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from"))
          .containsExactly("10|null", "11|teller", "12|null", "10|null");
      assertThat(Sql.rows(connection, "SELECT level FROM members FOR SYSTEM_TIME ALL ORDER BY 1"))
          .containsExactly("2", "3", "4");
      assertThat(Sql.rows(connection, "SNAPSHOT rich")).containsExactly("public.rich|0|1|0");
      Invariants.check(database.direct());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE members SET level = level WHERE false",
        "SNAPSHOT members",
        "TRUNCATE members",
        "BEGIN; DO $$ BEGIN INSERT INTO members VALUES ('bo@x'); DELETE FROM members; END $$; COMMIT"
      })
  void theOwnersFirstWriteReplacesTheFunctionsOfAnExpressionKeyAndCatchesUp(String use)
      throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      restore(database, "format-1.sql");
      Connection direct = database.direct();
      Sql.run(direct, "DELETE FROM public.members");
      Connection connection = database.connect();

      Sql.run(connection, "SELECT FROM members FOR SYSTEM_TIME ALL");
      assertThat(Sql.rows(direct, GENERATIONS)).contains("members|1");

      Sql.run(connection, "UPDATE accounts SET balance = 12", use);

      assertThat(Sql.rows(direct, GENERATIONS))
          .containsExactly("accounts|1", "members|2", "rich|1");
      assertThat(
              Sql.rows(
                  connection,
                  "SELECT level, dbt_is_deleted FROM members_snapshot ORDER BY dbt_valid_from"))
          .containsExactly("2|False", "3|False", "3|True");
      assertThat(
              Sql.value(
                  direct,
                  "SELECT count(*) FROM hindsight.tracking WHERE source = 'members'::regclass"))
          .isEqualTo("2");

      Sql.run(
          connection,
          "ALTER TABLE accounts SET SYSTEM VERSIONING (strategy = 'check')",
          "SNAPSHOT rich");
      assertThat(Sql.rows(direct, GENERATIONS)).contains("accounts|3");
      Invariants.check(direct);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"SNAPSHOT members", "TRUNCATE members"})
  void anotherRolesWholeComparisonWarnsOfFunctionsThatItCannotReplace(String use) throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      restore(database, "format-1.sql");
      Sql.run(database.direct(), "GRANT TRUNCATE ON public.members TO PUBLIC");
      Statement statement = database.connect().createStatement();

      statement.execute("SET ROLE pg_read_all_data");
      statement.execute(use);

      assertThat(Iterables.getLast(statement.getWarnings()).getMessage())
          .contains("may miss its deletes", "ALTER TABLE public.members SET SYSTEM VERSIONING");
    }
  }

  static void restore(TestDatabase database, String dump) throws Exception {
    Sql.run(database.direct(), Files.readString(Path.of("src/test/resources/formats", dump)));
  }
}
