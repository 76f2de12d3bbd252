package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With {@code capture = 'trigger'}, a write by any route reads about as many rows as it writes. */
@Tag("slow")
@Isolated(
    "An open transaction in any database keeps dead rows in the indexes, and they would be counted")
class TriggerCostTest {
  private static final int ROWS = 5_000;
  private static final long FEW = 500;
  private static final String ROWS_READ =
      """
      SELECT sum(pg_stat_get_xact_tuples_returned(c.oid)) FROM pg_class c
      WHERE relnamespace IN ('public'::regnamespace, 'hindsight'::regnamespace)""";
  private static final String VERSIONS = "SELECT count(*) + count(dbt_valid_to) FROM t_snapshot";

  private static TestDatabase database;
  private static List<Connection> connections;

  @BeforeAll
  static void track() throws SQLException {
    database = new TestDatabase();
    connections = List.of(database.connect(), database.direct());
    Sql.run(
        connections.get(0),
        """
        CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (0);
        CREATE TABLE t (id int PRIMARY KEY, v int, parent int REFERENCES parent ON UPDATE CASCADE) PARTITION BY RANGE (id);
        CREATE INDEX ON t (parent);
        CREATE TABLE large PARTITION OF t FOR VALUES FROM (1) TO (MAXVALUE);
        INSERT INTO t SELECT n, 0, CASE n WHEN 9 THEN 0 END FROM generate_series(1, %s) AS n;
        CREATE VIEW front AS SELECT id, v FROM t;
        CREATE FUNCTION bump(int) RETURNS int LANGUAGE sql AS 'UPDATE t SET v = v + 1 WHERE id = $1 RETURNING v';
        CREATE TABLE inbox (id int);
        CREATE RULE forward AS ON INSERT TO inbox DO INSTEAD UPDATE t SET v = v + 1 WHERE id = NEW.id;
        CREATE TABLE likes (id int);
        CREATE FUNCTION count_like() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM bump(NEW.id); RETURN NULL; END';
        CREATE TRIGGER count_like AFTER INSERT ON likes FOR EACH ROW EXECUTE FUNCTION count_like();
        ALTER TABLE t ADD SYSTEM VERSIONING WITH (capture = 'trigger', track_actor = true)"""
            .formatted(ROWS),
        "ANALYZE");
    Sql.run(
        connections.get(1), "CREATE TABLE later PARTITION OF t FOR VALUES FROM (MINVALUE) TO (1)");
  }

  @AfterAll
  static void checkAndDrop() throws SQLException {
    Invariants.check(database.direct());
    database.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO later VALUES (-1, 0) ON CONFLICT (id) DO UPDATE SET v = later.v + 1",
        "TRUNCATE later; INSERT INTO t VALUES (0, (random() * 1e9)::int)",
        "MERGE INTO t USING (VALUES (1)) AS s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = v + 1",
        "DELETE FROM t WHERE id = 2; COPY t (id, v) FROM PROGRAM 'echo 2,$$' (FORMAT csv)",
        "UPDATE front SET v = v + 1 WHERE id = 3",
        "INSERT INTO inbox VALUES (4)",
        "SELECT bump(5)",
        "INSERT INTO likes VALUES (6)",
        "DO $$ BEGIN PERFORM bump(7); BEGIN PERFORM bump(8) / 0; EXCEPTION WHEN OTHERS THEN END; END $$",
        "UPDATE parent SET id = id + 1",
        "SELECT bump(10); SAVEPOINT s; SELECT bump(11); ROLLBACK TO s",
        "SELECT bump(12); RESET ALL",
        "SET LOCAL session_replication_role = replica; SELECT bump(13)"
      })
  void aRouteReadsAFewRowsThroughHindsightAndDirectly(String sql) throws SQLException {
    assumeThat(
            sql.startsWith("MERGE")
                && connections.get(1).getMetaData().getDatabaseMajorVersion() < 15)
        .isFalse();
    for (Connection connection : connections) {
      long versions = Long.parseLong(Sql.value(connection, VERSIONS));
      // A chained transaction is never idle, so the counters are not flushed in between.
      Sql.run(connection, "BEGIN");
      long before = Long.parseLong(Sql.value(connection, ROWS_READ));
      Sql.run(connection, sql, "COMMIT AND CHAIN");
      long read = Long.parseLong(Sql.value(connection, ROWS_READ)) - before;
      Sql.run(connection, "COMMIT");

      assertThat(read).isBetween(1L, FEW);
      assertThat(Long.parseLong(Sql.value(connection, VERSIONS))).isGreaterThan(versions);
    }
  }
}
