package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class RetentionTest {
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
