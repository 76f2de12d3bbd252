package dev.hindsight.thin;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import dev.hindsight.testing.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Recording and time travel, where the server's own machinery is in the way. */
@Timeout(60)
class ThinHistoryTest {
  @AutoClose private final TestDatabase database = new TestDatabase();

  private Connection observer;

  @BeforeEach
  void track() throws SQLException {
    observer = database.direct();
    Sql.run(
        database.connect(),
        "CREATE TABLE t (label text, id serial PRIMARY KEY)",
        "ALTER TABLE t ADD SYSTEM VERSIONING",
        "CREATE FUNCTION put(n int) RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (n::text) RETURNING id'");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO t SELECT repeat('x', 1000) FROM generate_series(1, 700) RETURNING *",
        "SELECT put(n) FROM generate_series(1, 700) n"
      })
  void aStreamedWriteIsRecordedWholeThoughNoRowIsRead(String sql) throws Exception {
    database.connect(FrontEnd.THIN).createStatement().executeQuery(sql).close();
    assertThat(
            Sql.value(observer, "SELECT count(*), count(DISTINCT dbt_valid_from) FROM t_snapshot"))
        .isEqualTo("700|1");
  }

  @Test
  void aStreamedWriteGivesTheRowsAndWarningsOfTheInProcessDriver() throws Exception {
    Map<FrontEnd, String> seen = new EnumMap<>(FrontEnd.class);
    for (FrontEnd frontEnd : List.of(FrontEnd.IN_PROCESS, FrontEnd.THIN)) {
      Connection client = database.connect(frontEnd);
      Statement statement = client.createStatement();
      List<String> rows =
          Sql.rows(statement.executeQuery("INSERT INTO t VALUES ('a') RETURNING label"));
      statement.execute("SELECT put(1)");
      seen.put(
          frontEnd, rows + " " + statement.getWarnings().getMessage() + " " + client.getWarnings());
    }
    assertThat(seen.get(FrontEnd.THIN))
        .isEqualTo(seen.get(FrontEnd.IN_PROCESS))
        .startsWith("[a]")
        .contains("compared whole");
  }

  @Test
  void aStreamedWriteThatCannotBeRecordedReturnsNoRowsAndCommitsNothing() throws Exception {
    Connection client = database.connect(FrontEnd.THIN);
    Sql.run(
        client,
        "CREATE TABLE loose (k int)",
        "ALTER TABLE loose ADD SYSTEM VERSIONING WITH (unique_key = 'k')");
    assertState("23505", () -> Sql.rows(client, "INSERT INTO loose VALUES (1), (1) RETURNING k"));
    assertThat(Sql.rows(client, "TABLE loose")).isEmpty();
    assertThat(client.getAutoCommit()).isTrue();
  }

  @Test
  void generatedKeysAndCountsShowNothingOfHistory() throws Exception {
    Statement statement = database.connect(FrontEnd.THIN).createStatement();
    assertThat(
            statement.executeUpdate("INSERT INTO t VALUES ('a')", Statement.RETURN_GENERATED_KEYS))
        .isEqualTo(1);
    assertThat(Sql.rows(statement.getGeneratedKeys())).containsExactly("a|1");
    statement.addBatch("UPDATE t SET label = 'b' WHERE label = 'a'");
    statement.addBatch("UPDATE t SET label = 'b' WHERE label = 'a'");
    assertThat(statement.executeBatch()).containsExactly(1, 0);
  }

  @Tag("slow")
  @Test
  void aVanishedClientLeavesNoVersionForTheNextClientOfItsBackendToRecord() throws Exception {
    try (TestServer server = new TestServer("--pool-size=1", "--pool-wait=30s")) {
      Connection first = server.connect(database);
      first.setAutoCommit(false);
      Sql.run(first, "INSERT INTO t VALUES ('lost')");
      first.abort(Runnable::run);
      try (Connection second = server.connect(database)) {
        Sql.run(second, "INSERT INTO t VALUES ('kept')");
      }
    }
    assertThat(Sql.rows(observer, "SELECT label FROM t UNION ALL SELECT label FROM t_snapshot"))
        .containsExactly("kept", "kept");
  }

  @Tag("slow")
  @Test
  void whatACancelledProcedureHadCommittedIsRecorded() throws Exception {
    Statement statement = database.connect(FrontEnd.THIN).createStatement();
    statement.execute(
        "CREATE PROCEDURE slow() LANGUAGE plpgsql AS $$BEGIN INSERT INTO t VALUES ('early'); COMMIT; PERFORM pg_sleep(600); END$$");
    Future<SQLException> running =
        Threads.inBackground(() -> assertState("57014", () -> statement.execute("CALL slow()")));
    Await.waitEvent(observer, "PgSleep");
    try (Connection blocker = database.direct()) {
      // Holds up the recording for longer than the server takes to repeat a cancel.
      Sql.run(blocker, "BEGIN", "LOCK t_snapshot");
      statement.cancel();
      String heldUp =
          "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND now() - query_start > '600ms'";
      Await.until(
          "the recording has waited",
          () -> running.isDone() || Sql.value(observer, heldUp).equals("1"));
    }
    running.get();
    assertThat(Sql.rows(observer, "SELECT label FROM t_snapshot")).containsExactly("early");
  }
}
