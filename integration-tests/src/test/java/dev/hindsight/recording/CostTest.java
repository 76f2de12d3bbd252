package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts the rows that a write and its recording read, by PostgreSQL's own counters. */
@Tag("slow")
@Isolated(
    "An open transaction in any database keeps dead rows in the indexes, and they would be counted")
class CostTest {
  private static final int ROWS = 5_000;
  private static final int FEW = 200;
  private static final String ROWS_READ =
      """
      SELECT sum(pg_stat_get_xact_tuples_returned(c.oid)) FROM pg_class c
      WHERE relnamespace IN ('public'::regnamespace, 'hindsight'::regnamespace)""";

  private static TestDatabase database;
  private static Connection connection;

  /** The recording is planned while the tables are tiny and analysed, and they grow afterwards. */
  @BeforeAll
  static void trackAndGrow() throws SQLException {
    database = new TestDatabase();
    connection = database.connect();
    Sql.run(
        connection,
        """
        CREATE TABLE parent (id int PRIMARY KEY, v int, updated_at timestamptz);
        CREATE TABLE child (parent int REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE, no int,
                            PRIMARY KEY (parent, no));
        CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN NEW.updated_at := clock_timestamp(); RETURN NEW; END';
        CREATE TRIGGER touch BEFORE UPDATE ON parent FOR EACH ROW EXECUTE FUNCTION touch();
        ALTER TABLE parent ADD SYSTEM VERSIONING; ALTER TABLE child ADD SYSTEM VERSIONING""",
        "INSERT INTO parent VALUES (0, 0); INSERT INTO child VALUES (0, 0)",
        "ANALYZE");
    for (int i = 0; i < 300; i++) {
      Sql.run(connection, "UPDATE parent SET v = v + 1; UPDATE child SET no = no + 1");
    }
    Sql.run(
        connection,
        "INSERT INTO parent SELECT g, 0 FROM generate_series(1, " + ROWS + ") g",
        "INSERT INTO child SELECT id, 1 FROM parent WHERE id > 0");
  }

  @AfterAll
  static void checkAndDrop() throws SQLException {
    Invariants.check(database.direct());
    database.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE parent SET v = -1 WHERE id = 0",
        "INSERT INTO parent VALUES (-1, 0), (7, 1) ON CONFLICT (id) DO UPDATE SET v = excluded.v",
        "UPDATE child SET no = 2 WHERE parent = 8",
        "UPDATE parent SET id = -9 WHERE id = 9",
        "DELETE FROM parent WHERE id = 10",
        "WITH gone AS (DELETE FROM child WHERE parent = 11 RETURNING *) SELECT * FROM gone"
      })
  void aWriteOfAFewRowsReadsAFewRows(String sql) throws SQLException {
    assertThat(rowsRead(sql)).isBetween(1L, (long) FEW);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | UPDATE parent p SET v = 1 WHERE p.id = ? AND v = 0
          false | DELETE FROM child WHERE no = 1 AND parent = '2'
          false | INSERT INTO parent (id, v) VALUES (1, abs(2)), (?, ?) ON CONFLICT DO NOTHING
          true  | UPDATE parent SET v = 1 WHERE id = 1 OR v = 0
          true  | UPDATE parent SET v = 1 WHERE id = 1 + v
          true  | UPDATE parent SET v = 1 FROM (SELECT 1 AS id) AS o WHERE o.id = 1
          true  | DELETE FROM child WHERE parent = 2
          true  | INSERT INTO parent VALUES (generate_series(1, 1000000), 0)
          true  | INSERT INTO parent VALUES (1, 0) UNION ALL SELECT id, v FROM parent
          """)
  void aWriteThatMayTouchManyRowsIsCountedInTheDatabase(boolean counted, String sql)
      throws SQLException {
    assertThat(connection.nativeSQL(sql).endsWith("SELECT count(*) FROM hindsight_written"))
        .isEqualTo(counted);
  }

  @Test
  void thePlannerSeesAConstantTime() throws SQLException {
    Sql.run(
        connection,
        "CREATE TABLE past (id int PRIMARY KEY)",
        "INSERT INTO past SELECT generate_series(1, 1000)",
        "ALTER TABLE past ADD SYSTEM VERSIONING",
        "ANALYZE past_snapshot");
    assertThat(
            Sql.rows(connection, "EXPLAIN SELECT * FROM past FOR SYSTEM_TIME AS OF '2001-01-01Z'")
                .get(0))
        .contains(" rows=1 ");
  }

  @Test
  void aWritePathWithoutKeysReadsTheWholeTable() throws SQLException {
    assertThat(rowsRead("DO $$ BEGIN UPDATE parent SET v = 1 WHERE id = 12; END $$"))
        .isGreaterThan(ROWS);
  }

  /** A chained transaction is never idle, so the counters are not flushed in between. */
  private static long rowsRead(String sql) throws SQLException {
    // The user's own scans are not the subject, and the stale statistics would mislead them.
    Sql.run(connection, "BEGIN", "SET LOCAL enable_seqscan = off");
    long before = Long.parseLong(Sql.value(connection, ROWS_READ));
    Sql.run(connection, sql, "COMMIT AND CHAIN");
    long after = Long.parseLong(Sql.value(connection, ROWS_READ));
    Sql.run(connection, "COMMIT");
    return after - before;
  }
}
