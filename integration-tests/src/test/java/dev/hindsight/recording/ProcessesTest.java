package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Writers in other operating-system processes, which share nothing with this one but PostgreSQL.
 */
@Tag("slow")
class ProcessesTest {
  private static final int BULK_ROWS = Integer.getInteger("bulk.rows", 50_000);

  @AutoClose private final TestDatabase database = new TestDatabase();

  @Test
  void trackingReachesAnotherProcessWithinASecondAndNothingIsLost() throws Exception {
    Connection observer = database.direct();
    Sql.run(
        observer,
        "CREATE TABLE t (id serial PRIMARY KEY, sent timestamptz DEFAULT now())",
        "CREATE TABLE going AS SELECT");
    try (Program writer = Writer.start(database, "INSERT INTO t SELECT FROM going", 1_000_000)) {
      // By then the statement is prepared in PostgreSQL too.
      Await.condition(observer, "(SELECT count(*) > 10 FROM t)");
      Connection owner = database.connect();
      Sql.run(owner, "BEGIN", "ALTER TABLE t ADD SYSTEM VERSIONING");
      String late =
          "sent > '%s'"
              .formatted(Sql.value(owner, "SELECT clock_timestamp() + interval '1 second'"));
      Sql.run(owner, "COMMIT");
      Await.condition(observer, "(SELECT count(*) > 10 FROM t WHERE " + late + ")");
      Sql.run(observer, "DELETE FROM going");

      Program.Result result = writer.finish();
      assertThat(result.out())
          .as(result.err())
          .isEqualTo(Sql.value(observer, "SELECT count(*) FROM t_snapshot"));
      assertThat(
              Sql.rows(
                  observer,
                  "SELECT DISTINCT t.xmin = v.xmin FROM t JOIN t_snapshot v USING (id, sent) WHERE "
                      + late))
          .as("whether a row and its version are one transaction's")
          .containsExactly("t");
    }
    Invariants.check(observer);
  }

  @Test
  void twoProcessesThatUpdateOneRowGiveEachUpdateItsOwnVersion() throws Exception {
    Connection holder = database.connect();
    Sql.run(
        holder,
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "INSERT INTO t VALUES (1, 10)",
        "ALTER TABLE t ADD SYSTEM VERSIONING",
        "BEGIN",
        "SELECT FROM t FOR UPDATE");
    try (Program first = Writer.start(database, "UPDATE t SET v = v + 1", 100);
        Program second = Writer.start(database, "UPDATE t SET v = v + 1", 100)) {
      Await.blocked(database.direct(), 2);
      Sql.run(holder, "COMMIT");
      assertThat(first.finish().out()).isEqualTo("100");
      assertThat(second.finish().out()).isEqualTo("100");
    }
    assertThat(
            Sql.value(
                holder,
                """
                SELECT count(*), count(DISTINCT dbt_scd_id), bool_and(v = 9 + place),
                       array_agg(v) FILTER (WHERE dbt_valid_to IS NULL)
                FROM (SELECT *, rank() OVER (ORDER BY dbt_valid_from) AS place FROM t_snapshot) v"""))
        .isEqualTo("201|201|t|{210}");
    Invariants.check(database.direct());
  }

  /** {@code -Dbulk.rows=10000000} makes the keys larger than the writer's heap could hold. */
  @Test
  void aBulkUpdateCommitsWithASmallHeap() throws Exception {
    Connection owner = database.connect();
    Sql.run(
        owner,
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "INSERT INTO t SELECT generate_series(1, " + BULK_ROWS + "), 10",
        "BEGIN; ALTER TABLE t ADD SYSTEM VERSIONING; COMMIT");
    try (Program writer = Writer.start(database, "UPDATE t SET v = 11", 1)) {
      Program.Result result = writer.finish(Duration.ofMinutes(1).plusMillis(BULK_ROWS / 4));
      assertThat(result.out()).as(result.err()).isEqualTo(Integer.toString(BULK_ROWS));
    }
    assertThat(
            Sql.rows(
                owner,
                """
                SELECT v, count(*), count(DISTINCT id), count(DISTINCT dbt_valid_from), count(DISTINCT dbt_valid_to),
                       count(*) FILTER (WHERE dbt_valid_to IS NULL)
                FROM t_snapshot GROUP BY v ORDER BY v"""))
        .containsExactly(
            "10|%1$s|%1$s|1|1|0".formatted(BULK_ROWS),
            "11|%1$s|%1$s|1|0|%1$s".formatted(BULK_ROWS));
  }
}
