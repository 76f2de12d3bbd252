package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * {@code hindsight.record_commit}, called with no Hindsight in between, by a role that may write
 * the tables and not their histories.
 */
class RecordCommitTest {
  private static final String WRITE_A =
      "UPDATE a SET v = 2 WHERE id = 1 RETURNING hindsight.capture_1('written', ROW(id))";
  private static final String WRITE_B =
      "UPDATE b SET v = 2 WHERE id = 1 RETURNING hindsight.capture_2('written', ROW(id))";
  private static final String NEW_VERSIONS =
      """
      (SELECT 'a' AS name, id, dbt_valid_from FROM a_snapshot WHERE v = 2
       UNION ALL SELECT 'b', id, dbt_valid_from FROM b_snapshot WHERE v = 2) AS versions""";

  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection owner;
  private Connection writer;

  @BeforeEach
  void trackTwoTables() throws SQLException {
    Connection connection = database.connect();
    for (String table : List.of("a", "b")) {
      Sql.run(
          connection,
          "CREATE TABLE " + table + " (id int PRIMARY KEY, v int)",
          "INSERT INTO " + table + " VALUES (1, 1), (2, 1)",
          "GRANT SELECT, UPDATE ON " + table + " TO PUBLIC",
          "ALTER TABLE " + table + " ADD SYSTEM VERSIONING");
    }
    owner = database.direct();
    writer = database.direct();
    Sql.run(writer, "SET ROLE pg_monitor", "BEGIN");
  }

  @AfterEach
  void historiesMatchTheirTables() throws SQLException {
    Invariants.check(owner);
  }

  @Test
  void recordsOneTable() throws SQLException {
    Sql.run(writer, WRITE_A, "SELECT hindsight.record_commit('{1}', '{}')", "COMMIT");

    assertThat(newVersions()).containsExactly("a|1");
  }

  @Test
  void givesSeveralTablesOneInstantWhateverTheOrderOfTheirIds() throws SQLException {
    Sql.run(writer, WRITE_A, WRITE_B, "SELECT hindsight.record_commit('{2,1,2}', '{}')", "COMMIT");

    assertThat(newVersions()).containsExactly("a|1", "b|1");
    assertThat(instants()).isEqualTo("1");
  }

  @Test
  void comparesWholeOnlyTheTablesThatItIsToldTo() throws SQLException {
    Sql.run(writer, WRITE_A, "UPDATE a SET v = 2 WHERE id = 2", "UPDATE b SET v = 2");
    Sql.run(writer, "SELECT hindsight.record_commit('{1,2}', '{2}')", "COMMIT");
    assertThat(newVersions()).containsExactly("a|1", "b|1", "b|2");
    assertThat(instants()).isEqualTo("1");

    Sql.run(writer, "SELECT hindsight.record_commit('{1}', '{1}')");
    assertThat(newVersions()).containsExactly("a|1", "a|2", "b|1", "b|2");
  }

  /** A table without captured keys gives no oid, and so has the function look all of them up. */
  @ParameterizedTest
  @ValueSource(strings = {WRITE_B, "SELECT"})
  void tellsTheReadersOfTheLastTableBeforeItWritesTheFirstHistory(String second)
      throws SQLException {
    Sql.run(
        owner,
        """
        CREATE TABLE seen (locks bigint);
        CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO public.seen SELECT count(*) FROM pg_locks
          WHERE pid = pg_backend_pid() AND locktype = 'advisory' AND mode = 'ExclusiveLock'
            AND classid::integer = hindsight.advisory_key('public.b');
          RETURN NEW;
        END $$;
        CREATE TRIGGER look BEFORE INSERT ON a_snapshot FOR EACH ROW EXECUTE FUNCTION look()""");

    Sql.run(writer, WRITE_A, second, "SELECT hindsight.record_commit('{1,2}', '{}')", "COMMIT");

    assertThat(Sql.rows(owner, "TABLE seen")).containsExactly("1");
  }

  @Test
  void recordsNothingWithoutTablesOrKeys() throws SQLException {
    Sql.run(
        writer,
        "SELECT hindsight.record_commit('{}', '{}'), hindsight.record_commit(NULL, NULL)",
        "SELECT hindsight.record_commit('{NULL,1,2}', NULL)",
        "COMMIT");

    assertThat(
            Sql.value(
                owner, "SELECT count(*) FROM (TABLE a_snapshot UNION ALL TABLE b_snapshot) AS h"))
        .isEqualTo("4");
  }

  private List<String> newVersions() throws SQLException {
    return Sql.rows(owner, "SELECT name, id FROM " + NEW_VERSIONS + " ORDER BY 1, 2");
  }

  private String instants() throws SQLException {
    return Sql.value(owner, "SELECT count(DISTINCT dbt_valid_from) FROM " + NEW_VERSIONS);
  }
}
