package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Expect;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RetentionTest {
  @Test
  void aPurgedTimeIsAnErrorAlsoWhereNoPartitionOfTheHistoryCoversIt() throws SQLException {
    try (TestDatabase database = new TestDatabase()) {
      Connection connection = database.connect();
      Sql.run(
          connection,
          """
          CREATE TABLE t (id int PRIMARY KEY);
          CREATE TABLE t_snapshot (id int, dbt_scd_id text, dbt_valid_from timestamptz, dbt_valid_to timestamptz)
            PARTITION BY RANGE (dbt_valid_from);
          CREATE TABLE lately PARTITION OF t_snapshot FOR VALUES FROM ('2024-01-01') TO (MAXVALUE)""",
          "ALTER TABLE t ADD SYSTEM VERSIONING",
          "DELETE HISTORY FROM t BEFORE SYSTEM_TIME '2024-01-01'");

      Expect.assertState(
          "55000", () -> Sql.run(connection, "SELECT * FROM t FOR SYSTEM_TIME AS OF '2020-01-01'"));
    }
  }

  @Tag("slow")
  @Test
  void aLargePurgeCommitsInBatchesUntilNothingOldIsLeft() throws SQLException {
    try (TestDatabase database = new TestDatabase()) {
      Connection owner = database.connect();
      Sql.run(
          owner,
          "CREATE TABLE t (id int PRIMARY KEY)",
          "INSERT INTO t VALUES (0)",
          "ALTER TABLE t ADD SYSTEM VERSIONING WITH (retention = '1 day')");
      Sql.run(
          database.direct(),
          "INSERT INTO t_snapshot SELECT i, i, '2020-01-01', '2020-01-01', '2020-01-02' FROM generate_series(1, 60000) i",
          "CREATE TABLE batches (xid xid8, versions bigint)",
          "CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS"
              + " 'BEGIN INSERT INTO public.batches SELECT pg_current_xact_id(), count(*) FROM gone; RETURN NULL; END'",
          "CREATE TRIGGER tally AFTER DELETE ON t_snapshot REFERENCING OLD TABLE AS gone EXECUTE FUNCTION tally()");

      Sql.run(owner, "SNAPSHOT");

      assertThat(Sql.rows(owner, "SELECT sum(versions) FROM batches GROUP BY xid ORDER BY xid"))
          .containsExactly("50000", "10000");
      assertThat(Sql.rows(owner, "SELECT id FROM t_snapshot")).containsExactly("0");
    }
  }
}
