package dev.hindsight.recording;

import static dev.hindsight.testing.Threads.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change that touches no value reads and writes no row, by PostgreSQL's own counters. */
@Tag("slow")
class UntouchedValuesTest {
  private static final int ROWS = 500;
  private static final int FEW = 20;

  private static final String ROWS_TOUCHED =
      """
      SELECT sum(pg_stat_get_xact_tuples_returned(oid) + pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_updated(oid))
      FROM pg_class WHERE relnamespace = 'public'::regnamespace""";

  private static final String TABLE =
      """
      CREATE TABLE t (id int PRIMARY KEY, name varchar(20), price numeric(6, 2), at timestamptz(3), v int) PARTITION BY RANGE (id);
      CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (1000);
      CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (1000) TO (2000);
      CREATE TABLE spare (LIKE t INCLUDING INDEXES); TRUNCATE spare;
      CREATE DOMAIN code AS text;
      INSERT INTO t SELECT g, 'n' || g, g, now(), 0 FROM generate_series(1, %s) g"""
          .formatted(ROWS);

  private static final List<String> CHANGES =
      List.of(
          "ALTER TABLE t ATTACH PARTITION spare FOR VALUES FROM (2000) TO (3000)",
          "ALTER TABLE t DETACH PARTITION spare",
          "ALTER TABLE t2 SET (fillfactor = 90); CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (3000) TO (4000)",
          "INSERT INTO t VALUES (3000); DELETE FROM t WHERE id = 3000; DROP TABLE t3",
          "ALTER TABLE t ALTER name TYPE varchar(40)",
          "ALTER TABLE t ALTER name TYPE text USING name::text",
          "ALTER TABLE t ALTER price TYPE numeric(9, 2), ALTER at TYPE timestamptz",
          "ALTER TABLE t ADD note text, ADD code code",
          "ALTER TABLE t RENAME note TO remark",
          "ALTER TABLE t SET SYSTEM VERSIONING (retention = '1 year', added_columns = 'fill', ignore_cols = 'remark')",
          "ALTER TABLE t ADD active boolean NOT NULL DEFAULT true, ADD since timestamptz DEFAULT now()",
          "ALTER TABLE t DROP remark",
          "ALTER TABLE t SET SYSTEM VERSIONING (track_actor = 'true', hard_deletes = 'new_record')",
          "ALTER TABLE t SET SYSTEM VERSIONING (capture = 'proxy')",
          "ALTER TABLE t RENAME TO u");

  private final TestDatabase database = new TestDatabase();

  @AfterEach
  void checkAndDrop() throws SQLException {
    try (database) {
      Invariants.check(database.direct());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"proxy", "trigger"})
  void itReadsAndWritesNoRow(String capture) throws SQLException {
    Connection connection = track(capture);
    String start = Sql.value(connection, "SELECT quote_literal(now())");
    for (String change : CHANGES) {
      assertThat(rowsTouched(connection, change)).as(change).isLessThan(FEW);
    }
    assertThat(Sql.value(connection, "SELECT count(*) FROM t_snapshot"))
        .isEqualTo(String.valueOf(ROWS));
    assertThat(Sql.rows(connection, "RESTORE TABLE u TO SYSTEM_TIME " + start + " DRY RUN"))
        .isEmpty();
    assertThat(Sql.value(connection, "VERIFY SYSTEM VERSIONING")).contains("sound");
    assertThat(rowsTouched(connection, "ALTER TABLE u SET SYSTEM VERSIONING (strategy = 'check')"))
        .as("a repair compares")
        .isGreaterThan(ROWS);
  }

  @Test
  void aWriterThatWaitedForItComparesNothingEither() throws Exception {
    Connection owner = track("proxy");
    Connection writer = database.connect();
    Sql.run(writer, "SET enable_seqscan = off");
    Sql.run(owner, "BEGIN", "ALTER TABLE t SET SYSTEM VERSIONING (retention = '1 year')");
    Future<Long> write =
        inBackground(() -> rowsTouched(writer, "UPDATE t SET id = 1001, v = 1 WHERE id = 1"));
    Await.blocked(database.direct(), 1);
    Sql.run(owner, "ALTER TABLE t SET SYSTEM VERSIONING (retention = '2 years')", "COMMIT");
    assertThat(write.get()).isBetween(1L, (long) FEW);
  }

  /** The invariants fail if a version is missing. */
  @Test
  void whatIsOwedIsStillRecorded() throws SQLException {
    Connection connection = track("proxy");
    Connection direct = database.direct();
    String set = "ALTER TABLE t SET SYSTEM VERSIONING (retention = '1 year')";
    Sql.run(connection, "BEGIN", "UPDATE t SET v = 1 WHERE id = 1", set, "COMMIT");
    Invariants.check(direct);
    Sql.run(connection, "BEGIN", "DO 'BEGIN UPDATE t SET v = 2 WHERE id = 2; END'");
    Sql.run(connection, "DROP TABLE t2", "COMMIT");
    Invariants.check(direct);
    Sql.run(direct, "ALTER TABLE t ADD w int DEFAULT 5", "INSERT INTO spare VALUES (2000)");
    Sql.run(connection, set);
    Invariants.check(direct);
    Sql.run(connection, "ALTER TABLE spare ADD w int");
    Sql.run(connection, "ALTER TABLE t ATTACH PARTITION spare FOR VALUES FROM (2000) TO (3000)");
    Invariants.check(direct);
    Sql.run(direct, "UPDATE t SET v = 3 WHERE id = 3");
    Sql.run(connection, "ALTER TABLE t SET SYSTEM VERSIONING (capture = 'trigger')");
    Invariants.check(direct);
    Sql.run(direct, "ALTER TABLE t1 DISABLE TRIGGER USER", "UPDATE t1 SET v = 4 WHERE id = 4");
    Sql.run(connection, set);
    Invariants.check(direct);
    Sql.run(direct, "ALTER TABLE spare DISABLE TRIGGER USER", "DELETE FROM spare");
    Sql.run(connection, "DROP TABLE spare", "SNAPSHOT DRY RUN", "UPDATE t SET v = 5 WHERE id = 5");
  }

  private Connection track(String capture) throws SQLException {
    Connection connection = database.connect();
    Sql.run(database.direct(), TABLE);
    Sql.run(connection, "ALTER TABLE t ADD SYSTEM VERSIONING WITH (capture = '" + capture + "')");
    return connection;
  }

  /** A chained transaction is never idle, so the counters are not flushed in between. */
  private static long rowsTouched(Connection connection, String sql) throws SQLException {
    Sql.run(connection, "BEGIN", "SET LOCAL enable_seqscan = off");
    long before = Long.parseLong(Sql.value(connection, ROWS_TOUCHED));
    Sql.run(connection, sql, "COMMIT AND CHAIN");
    long after = Long.parseLong(Sql.value(connection, ROWS_TOUCHED));
    Sql.run(connection, "COMMIT");
    return after - before;
  }
}
