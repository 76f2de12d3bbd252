package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions that write different keys neither fail nor hold up each other. */
class DisjointKeysTest {
  /** In a DO block it captures no keys on any release. */
  private static final String MERGE =
      "DO $$ BEGIN MERGE INTO t USING (SELECT 1) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = 1; END $$";

  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection direct;
  private Connection one;
  private Connection other;

  @BeforeEach
  void track() throws SQLException {
    direct = database.direct();
    one = database.connect();
    other = database.connect();
    Sql.run(
        one,
        "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), (2, 0)",
        "ALTER TABLE t ADD SYSTEM VERSIONING",
        "SET lock_timeout = '5s'");
  }

  @AfterEach
  void check() throws SQLException {
    Invariants.check(direct);
  }

  @Test
  @Tag("slow")
  void serializableInsertsOfNeighbouringKeysAllCommit() throws Exception {
    Sql.run(one, "CREATE SEQUENCE ids START 3");
    List<Future<?>> writers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Connection writer = database.connect();
      Sql.run(writer, "SET default_transaction_isolation = serializable");
      writers.add(Threads.inBackground(() -> insert(writer, 150)));
    }
    for (Future<?> writer : writers) {
      writer.get();
    }
    assertThat(Sql.value(direct, "SELECT count(*) FROM t_snapshot")).isEqualTo("602");
  }

  @Test
  void aMergeAboveReadCommittedIgnoresAnothersDelete() throws SQLException {
    assumeMerge();
    Sql.run(one, "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT FROM t");
    Sql.run(other, "DELETE FROM t WHERE id = 2");
    Sql.run(
        one,
        "MERGE INTO t USING (SELECT) s ON false WHEN MATCHED THEN DO NOTHING",
        MERGE,
        "COMMIT");

    assertThat(Sql.rows(direct, "TABLE t")).containsExactly("1|1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"proxy", "trigger"})
  void aPreparedTransactionDoesNotHoldUpAWholeComparison(String capture) throws SQLException {
    String name = "'" + database.name() + "'";
    Sql.run(one, "ALTER TABLE t SET SYSTEM VERSIONING (capture = '" + capture + "')");
    Sql.run(
        capture.equals("proxy") ? other : database.direct(),
        "BEGIN",
        "UPDATE t SET v = 2 WHERE id = 2",
        "PREPARE TRANSACTION " + name);
    try {
      Sql.run(one, "DO $$ BEGIN UPDATE t SET v = 1 WHERE id = 1; END $$", "SNAPSHOT t");
    } finally {
      Sql.run(direct, "COMMIT PREPARED " + name);
    }
    assertThat(Sql.value(direct, "SELECT count(*) FROM t_snapshot")).isEqualTo("4");
  }

  private static int insert(Connection writer, int rows) throws SQLException {
    for (int i = 0; i < rows; i++) {
      Sql.run(writer, "BEGIN", "INSERT INTO t VALUES (nextval('ids'), 0)", "COMMIT");
    }
    return rows;
  }

  private void assumeMerge() throws SQLException {
    assumeTrue(direct.getMetaData().getDatabaseMajorVersion() >= 15, "needs MERGE");
  }
}
