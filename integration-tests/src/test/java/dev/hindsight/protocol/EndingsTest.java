package dev.hindsight.protocol;

import static dev.hindsight.protocol.RawConnection.FLUSH;
import static dev.hindsight.protocol.RawConnection.SYNC;
import static dev.hindsight.protocol.RawConnection.copyData;
import static dev.hindsight.protocol.RawConnection.int32;
import static dev.hindsight.protocol.RawConnection.message;
import static dev.hindsight.protocol.RawConnection.query;
import static dev.hindsight.protocol.RawConnection.run;
import static dev.hindsight.protocol.RawConnection.startup;
import static dev.hindsight.testing.Threads.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Bad input, cancels and stops. None may leave a write behind, or disturb another client. */
class EndingsTest {
  private static final String WRITE = "UPDATE t SET v = 'lost'";
  private static final String CLIENTS =
      " FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'ending'";

  private static TestDatabase database;
  private static Connection observer;
  private static RawConnection bystander;

  @BeforeAll
  static void track() throws Exception {
    database = new TestDatabase();
    observer = database.direct();
    bystander = RawConnection.login(TestServer.shared().pgPort(), database.name());
    bystander.ask(
        query(
            "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'kept');"
                + " ALTER TABLE t ADD SYSTEM VERSIONING"));
  }

  @AfterAll
  static void close() throws Exception {
    bystander.close();
    database.close();
  }

  @AfterEach
  void nothingIsLeft() throws Exception {
    Await.condition(observer, "NOT EXISTS (SELECT" + CLIENTS + ")");
    assertThat(bystander.ask(query("SELECT v FROM t FOR SYSTEM_TIME ALL")))
        .containsSequence("D kept", "C SELECT 1");
    Invariants.check(observer);
  }

  @Test
  void aMalformedOrOversizedMessageEndsItsConnection() throws Exception {
    for (String bad :
        List.of(
            message('?', ""),
            "Q" + int32(-1),
            message('Q', "no end"),
            message('B', "\0\0\7\7"),
            "P" + int32(1 << 29))) {
      try (RawConnection client = login(TestServer.shared())) {
        client.send(run(WRITE), FLUSH);
        client.until("C");
        client.send(bad, SYNC);
        assertThat(client.untilReady())
            .hasSize(2)
            .endsWith("closed")
            .first()
            .asString()
            .matches("E FATAL (08P01|54000) .*");
      }
    }
  }

  @Test
  void aClientThatVanishesCommitsNothing() throws Exception {
    String copy = query("COPY t FROM STDIN") + copyData("2\tlost\n");
    for (String unfinished :
        List.of(
            query("BEGIN; " + WRITE),
            run(WRITE) + FLUSH,
            run(WRITE) + FLUSH + SYNC.substring(0, 3),
            copy,
            copy + "d" + int32(1 << 20) + "3\tlost\n")) {
      try (RawConnection client = login(TestServer.shared())) {
        client.send(unfinished);
        Await.condition(
            observer,
            "EXISTS (SELECT FROM pg_locks WHERE relation = 't'::regclass AND mode = 'RowExclusiveLock'"
                + " AND pid IN (SELECT pid"
                + CLIENTS
                + "))");
      }
      nothingIsLeft();
    }
  }

  @Test
  void whatAClientSentBeforeItsGoodbyeIsRun() throws Exception {
    try (RawConnection client = new RawConnection(TestServer.shared().pgPort())) {
      client.send(startup(database.name()), query("CREATE TABLE parting ()"), message('X', ""));
      assertThat(client.until("closed")).contains("C CREATE TABLE");
    }
    assertThat(Sql.rows(observer, "TABLE parting")).isEmpty();
  }

  @Test
  void aClientThatDoesNotReadHoldsUpItsOwnBackendAlone() throws Exception {
    try (RawConnection client = login(TestServer.shared())) {
      client.send(query("SELECT repeat('x', 1000), generate_series(1, 1000000000)"));
      Await.waitEvent(observer, "ClientWrite");
      assertThat(bystander.ask(query("SELECT 7"))).contains("D 7");
    }
  }

  @Test
  void aBackendThatIsEndedEndsItsClientWithItsOwnError() throws Exception {
    try (RawConnection client = login(TestServer.shared())) {
      client.send(query(WRITE + " WHERE pg_sleep(60) IS NOT NULL"));
      Await.waitEvent(observer, "PgSleep");
      Sql.run(observer, "SELECT pg_terminate_backend(pid)" + CLIENTS);
      assertThat(client.untilReady())
          .hasSize(2)
          .endsWith("closed")
          .first()
          .asString()
          .startsWith("E FATAL 57P01");
    }
  }

  @Test
  void aBackendThatIsCutOffEndsItsClientWithAnError() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket link = new ServerSocket(0, 1, loopback);
        TestServer server =
            new TestServer("postgresql://127.0.0.1:" + link.getLocalPort(), List.of())) {
      // The server has looked whether anything listens.
      link.accept().close();
      Future<RawConnection> login = inBackground(() -> login(server));
      try (Socket near = link.accept();
          Socket far = new Socket(loopback, Postgres.port())) {
        List<Future<Long>> pumps =
            List.of(
                inBackground(() -> near.getInputStream().transferTo(far.getOutputStream())),
                inBackground(() -> far.getInputStream().transferTo(near.getOutputStream())));
        assertThat(login.get().ask(query("BEGIN; " + WRITE))).endsWith("Z T");
        assertThat(pumps).noneMatch(Future::isDone);
      }
      try (RawConnection client = login.get()) {
        assertThat(client.untilReady())
            .containsExactly("E FATAL 08006 the connection to PostgreSQL was lost", "closed");
      }
    }
  }

  @Test
  void aCancelStopsAWriteAndTheConnectionGoesOn() throws Exception {
    try (RawConnection client = login(TestServer.shared())) {
      client.send(run(WRITE + " WHERE pg_sleep(60) IS NOT NULL"), SYNC);
      Await.waitEvent(observer, "PgSleep");
      cancel(client);
      assertThat(client.untilReady())
          .anyMatch(reply -> reply.startsWith("E ERROR 57014"))
          .endsWith("Z I");
      assertThat(client.ask(query("SELECT 7"))).contains("D 7");
    }
  }

  @Test
  void aCancelThatHitsTheRecordingUndoesTheWrite() throws Exception {
    try (RawConnection client = login(TestServer.shared());
        Connection holder = database.direct()) {
      client.ask(query("BEGIN; " + WRITE));
      Sql.run(holder, "BEGIN", "LOCK t_snapshot");
      client.send(query("COMMIT"));
      Await.blocked(observer, 1);
      cancel(client);
      assertThat(client.untilReady())
          .hasSize(2)
          .endsWith("Z I")
          .first()
          .asString()
          .contains("57014");
    }
  }

  @Test
  void aBadFirstPacketIsRefused() throws Exception {
    String tls = int32(8) + int32(80877103);
    for (String bad :
        List.of(
            "GET / HTTP/1.1\r\n\r\n",
            int32(8) + int32(2 << 16),
            int32(12) + int32(3 << 16) + "user",
            tls + "smuggled",
            startup(database.name(), "replication", "database"))) {
      try (RawConnection client = new RawConnection(TestServer.shared().pgPort())) {
        client.send(bad);
        assertThat(client.untilReady())
            .hasSize(2)
            .first()
            .asString()
            .matches("E FATAL (08P01|0A000) .*");
      }
    }
  }

  @Test
  void aLoginThatStallsIsEnded() throws Exception {
    try (TestServer server = new TestServer("--login-timeout=50ms");
        RawConnection client = new RawConnection(server.pgPort())) {
      client.send(startup(database.name()).substring(0, 12));
      assertThat(client.untilReady())
          .containsExactly("E FATAL 08006 the login took too long", "closed");
    }
  }

  @Test
  void aFullServerRefusesLoginsButTakesCancels() throws Exception {
    try (TestServer server = new TestServer("--max-connections=1");
        RawConnection first = login(server);
        RawConnection second = new RawConnection(server.pgPort());
        RawConnection canceller = new RawConnection(server.pgPort())) {
      assertThat(second.ask(startup(database.name())).get(0)).startsWith("E FATAL 53300");
      assertThat(server.metric("hindsight_protocol_connections")).isOne();
      first.send(query("SELECT pg_sleep(60)"));
      Await.waitEvent(observer, "PgSleep");
      canceller.send(first.cancelRequest());
      assertThat(first.untilReady()).anyMatch(reply -> reply.contains("57014"));
    }
  }

  @Test
  void aStoppingServerEndsIdleClientsAndLetsATransactionFinish() throws Exception {
    TestServer server = new TestServer("--drain-timeout=1m");
    try (RawConnection idle = login(server);
        RawConnection busy = login(server)) {
      busy.ask(query("BEGIN; CREATE TABLE finished ()"));
      Future<?> stopped =
          inBackground(
              () -> {
                server.close();
                return true;
              });
      assertThat(idle.untilReady().get(0)).startsWith("E FATAL 57P01");
      assertThat(busy.ask(query("COMMIT"))).containsExactly("C COMMIT", "Z I");
      stopped.get();
    }
    assertThat(Sql.rows(observer, "TABLE finished")).isEmpty();
  }

  @Test
  void whatOutlastsTheDrainIsCancelled() throws Exception {
    TestServer server = new TestServer();
    try (RawConnection client = login(server)) {
      client.send(query(WRITE + " WHERE pg_sleep(600) IS NOT NULL"));
      Await.waitEvent(observer, "PgSleep");
      server.close();
      assertThat(client.untilReady().get(0)).startsWith("E FATAL 57P01");
    }
  }

  private static RawConnection login(TestServer server) throws IOException {
    return RawConnection.login(server.pgPort(), database.name(), "application_name", "ending");
  }

  private static void cancel(RawConnection client) throws IOException {
    try (RawConnection canceller = new RawConnection(TestServer.shared().pgPort())) {
      canceller.send(client.cancelRequest());
      assertThat(canceller.next()).isEqualTo("closed");
    }
  }
}
