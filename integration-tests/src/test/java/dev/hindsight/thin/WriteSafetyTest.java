package dev.hindsight.thin;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TcpRelay;
import dev.hindsight.testing.TcpRelay.Fault;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.postgresql.PGConnection;

/** A write through the thin driver runs at most once, and none is lost without an error. */
@Timeout(60)
class WriteSafetyTest {
  @AutoClose private final TestDatabase database = new TestDatabase();
  @AutoClose private TcpRelay relay;
  private Connection observer;
  private Connection client;

  @BeforeEach
  void connect() throws Exception {
    observer = database.direct();
    Sql.run(observer, "CREATE TABLE t (id serial PRIMARY KEY, v int)");
    relay = new TcpRelay(TestServer.shared().port());
    client =
        DriverManager.getConnection(
            "jdbc:hindsight://127.0.0.1:" + relay.port() + "/" + database.name(), "postgres", "");
  }

  @Test
  void aWriteWhoseReplyIsLostRunsOnceAndEndsTheConnection() throws Exception {
    relay.onNextRequest(Fault.LOSE_REPLY);
    assertThat(
            assertState("08006", () -> Sql.run(client, "INSERT INTO t (v) VALUES (1)"))
                .getMessage())
        .contains("not sent again");
    assertThat(client.isClosed()).isTrue();
    assertThat(count()).isEqualTo("1");
  }

  @Test
  void aLostReplyRollsItsTransactionBack() throws Exception {
    client.setAutoCommit(false);
    Sql.run(client, "INSERT INTO t (v) VALUES (1)");
    relay.onNextRequest(Fault.LOSE_REPLY);
    assertState("08006", () -> Sql.run(client, "INSERT INTO t (v) VALUES (2)"));
    assertState("08003", client::commit);
    assertThat(countOnceUnlocked()).isEqualTo("0");
  }

  @Test
  void aRequestThatTheNetworkRepeatsIsNotRunAgain() throws Exception {
    relay.onNextRequest(Fault.REPEAT);
    assertState("08P01", () -> Sql.run(client, "INSERT INTO t (v) VALUES (1)"));
    assertThat(count()).isEqualTo("1");
  }

  @Test
  void aLostFetchIsAnErrorAndNotAGap() throws Exception {
    ResultSet rows = client.createStatement().executeQuery("SELECT generate_series(1, 200000)");
    relay.onNextRequest(Fault.LOSE_REPLY);
    assertState("08006", () -> Sql.rows(rows));
  }

  @Test
  void theTransactionOfAClientThatVanishesIsRolledBack() throws Exception {
    Sql.run(client, "BEGIN", "INSERT INTO t (v) VALUES (1)");
    relay.cut();
    assertThat(countOnceUnlocked()).isEqualTo("0");
  }

  @Test
  void anExpiredTransactionIsRolledBackWithNoFurtherTrafficAndCannotCommit() throws Exception {
    try (TestServer server = new TestServer("--idle-transaction-timeout=500ms");
        Connection idle = server.connect(database);
        Connection expiring = server.connect(database)) {
      expiring.setAutoCommit(false);
      Sql.run(expiring, "INSERT INTO t (v) VALUES (1)");
      assertThat(countOnceUnlocked()).isEqualTo("0");
      assertThat(assertState("08003", expiring::commit).getMessage())
          .contains("--idle-transaction-timeout");
      assertThat(expiring.isClosed()).isTrue();
      assertThat(idle.isValid(5)).isTrue();
    }
  }

  @Test
  void aBatchOnAnExpiredConnectionFailsRatherThanWritingNothing() throws Exception {
    try (TestServer server = new TestServer("--idle-timeout=200ms");
        Connection expiring = server.connect(database)) {
      PreparedStatement insert = expiring.prepareStatement("INSERT INTO t (v) VALUES (1)");
      insert.addBatch();
      Await.until("the connection expires", () -> server.metric("hindsight_connections") == 0);
      assertState("08003", insert::executeBatch);
    }
  }

  @Test
  void aStoppedServerDoesNotLetATransactionGoOn() throws Exception {
    try (TestServer server = new TestServer()) {
      Connection cut = server.connect(database);
      cut.setAutoCommit(false);
      Sql.run(cut, "INSERT INTO t (v) VALUES (1)");
      server.close();
      assertState("08006", cut::commit);
      assertThat(countOnceUnlocked()).isEqualTo("0");
    }
  }

  @Test
  void turningAutocommitOffAfterPreparingTakesEffect() throws Exception {
    PreparedStatement insert = client.prepareStatement("INSERT INTO t (v) VALUES (1)");
    client.setAutoCommit(false);
    assertThat(insert.executeUpdate()).isEqualTo(1);
    client.rollback();
    assertThat(count()).isEqualTo("0");
  }

  @Test
  void turningAutocommitOnCommitsAtOnce() throws Exception {
    client.setAutoCommit(false);
    Sql.run(client, "INSERT INTO t (v) VALUES (1)");
    client.setAutoCommit(true);
    client.close();
    assertThat(count()).isEqualTo("1");
  }

  @Test
  void aQueryThatWritesIsCommittedWholeBeforeItsFirstRowIsRead() throws Exception {
    Sql.run(
        observer,
        "CREATE FUNCTION put(n int) RETURNS text LANGUAGE sql AS 'INSERT INTO t (v) VALUES (n) RETURNING repeat(''x'', 200)'");
    client.createStatement().executeQuery("SELECT put(n) FROM generate_series(1, 3000) n").close();
    assertThat(count()).isEqualTo("3000");
  }

  @Test
  void readingReturnedRowsBetweenOtherStatementsDoesNotInsertAgain() throws Exception {
    ResultSet rows =
        client
            .createStatement()
            .executeQuery(
                "INSERT INTO t (v) SELECT generate_series(1, 3000) RETURNING v, repeat('x', 500)");
    int read = 0;
    while (rows.next()) {
      assertThat(rows.getInt(1)).isEqualTo(++read);
      if (read % 500 == 0) {
        assertThat(Sql.value(client, "SELECT count(*) FROM t")).isEqualTo("3000");
      }
    }
    assertThat(read).isEqualTo(3000);
  }

  @Test
  void aKilledBackendIsNoticed() throws Exception {
    assertThat(client.isValid(5)).isTrue();
    Sql.run(
        observer,
        "SELECT pg_terminate_backend("
            + client.unwrap(PGConnection.class).getBackendPID()
            + ", 10000)");
    assertThat(client.isValid(5)).isFalse();
    assertThat(client.isClosed()).isTrue();
  }

  @Test
  void aPointSelectTakesOneRoundTripHoweverItIsPrepared() throws Exception {
    String sql = "SELECT ?::int, now(), gen_random_uuid(), '{}'::jsonb, ARRAY[1]";
    PreparedStatement reused = client.prepareStatement(sql);
    int before = relay.requests();
    for (int i = 0; i < 10; i++) {
      try (PreparedStatement oneOff = client.prepareStatement(sql)) {
        for (PreparedStatement statement : List.of(oneOff, reused)) {
          statement.setInt(1, i);
          try (ResultSet row = statement.executeQuery()) {
            assertThat(row.next()).isTrue();
            assertThat(
                    List.of(
                        row.getInt(1),
                        row.getObject(2, OffsetDateTime.class),
                        row.getObject(3),
                        row.getObject(4),
                        row.getArray(5).getArray()))
                .startsWith(i);
            assertThat(row.next()).isFalse();
          }
        }
      }
    }
    assertThat(relay.requests() - before).isEqualTo(20);
  }

  private String count() throws SQLException {
    return Sql.value(observer, "SELECT count(*) FROM t");
  }

  /** The lock is granted only once the writer's transaction has ended. */
  private String countOnceUnlocked() throws SQLException {
    Sql.run(observer, "SET lock_timeout = '30s'", "BEGIN", "LOCK t", "COMMIT");
    return count();
  }
}
