package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Expect;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Databases as releases left them. Each is the pg_dump of what {@code formats/story.sql} made under
 * that release, and must never be edited.
 */
class ReleasedFormatTest {
  @ParameterizedTest
  @ValueSource(strings = "format-1.sql")
  void opensWholeAndGoesOnRecording(String dump) throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Sql.run(database.direct(), Files.readString(Path.of("src/test/resources/formats", dump)));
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
}
