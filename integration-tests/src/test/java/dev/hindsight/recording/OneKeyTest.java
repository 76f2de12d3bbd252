package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A commit of one key has statements of its own, which must write what those for many keys do. */
@Tag("slow")
class OneKeyTest {
  private static final int STEPS = 60;

  /** The row 0 of {@code many} changes in every commit, so that its other key is never alone. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "strategy = 'check', track_actor = true",
        "check_cols = 'v', hard_deletes = 'ignore'",
        "hard_deletes = 'new_record', dbt_valid_to_current = '9999-12-31', time_type = 'timestamp'",
        "strategy = 'timestamp', updated_at = 'at'",
        "strategy = 'timestamp', updated_at = 'at', hard_deletes = 'new_record'",
        "updated_at = 'at::date'"
      })
  void writesTheSameVersionsAndWarnings(String options) throws SQLException {
    try (TestDatabase database = new TestDatabase()) {
      Connection connection = database.connect();
      for (String table : List.of("one", "many")) {
        Sql.run(
            connection,
            "CREATE TABLE "
                + table
                + " (id int, k text, v int, keys int, at timestamp, PRIMARY KEY (id, k))",
            "ALTER TABLE " + table + " ADD SYSTEM VERSIONING WITH (" + options + ")");
      }
      Sql.run(connection, "INSERT INTO many VALUES (0, '', 0, 0, '2020-01-01')");
      connection.setAutoCommit(false);
      Random random = new Random(options.hashCode());

      for (int step = 0; step < STEPS; step++) {
        String write = write(random);
        String alone = commit(connection, write.formatted("one"));
        String together =
            commit(
                connection,
                write.formatted("many"),
                "UPDATE many SET v = v + 1, at = at + '1 day' WHERE id = 0");
        assertThat(alone).as(write).isEqualTo(together.replace("many", "one"));
      }

      assertThat(versions(connection, "one"))
          .hasSizeGreaterThan(5)
          .isEqualTo(versions(connection, "many"));
      Invariants.check(database.direct());
    }
  }

  private static String write(Random random) {
    int id = 1 + random.nextInt(2);
    return random.nextInt(4) == 0
        ? "DELETE FROM %s WHERE id = " + id
        : """
          INSERT INTO %%s VALUES (%s, 'a "b", (c)', %s, %s, '2024-01-0%s')
          ON CONFLICT (id, k) DO UPDATE SET v = excluded.v, keys = excluded.keys, at = excluded.at"""
            .formatted(id, random.nextInt(2), random.nextInt(2), 1 + random.nextInt(9));
  }

  /** Gives the commit's warning. */
  private static String commit(Connection connection, String... writes) throws SQLException {
    connection.clearWarnings();
    Sql.run(connection, writes);
    connection.commit();
    return connection.getWarnings() == null ? "" : connection.getWarnings().getMessage();
  }

  /** What the clock stamped differs between the tables, so only its order counts. */
  private static List<String> versions(Connection connection, String table) throws SQLException {
    return Sql.rows(
        connection,
        """
        SELECT to_jsonb(h) - '{dbt_scd_id,dbt_updated_at,dbt_valid_from,dbt_valid_to}'::text[],
               CASE WHEN dbt_valid_from < '2025-01-01' THEN dbt_valid_from::text || dbt_scd_id END,
               dbt_valid_to = lead(dbt_valid_from) OVER versions, dbt_valid_to < '9999-01-01'
        FROM %s_snapshot AS h WHERE id > 0
        WINDOW versions AS (PARTITION BY id ORDER BY dbt_valid_from, dbt_valid_to, v, keys, at)
        ORDER BY id, dbt_valid_from, dbt_valid_to, v, keys, at"""
            .formatted(table));
  }
}
