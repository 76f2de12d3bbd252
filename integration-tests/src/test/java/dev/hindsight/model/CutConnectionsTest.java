package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hindsight.model.ModelClient.Role;
import dev.hindsight.testing.Await;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import dev.hindsight.testing.Threads;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cuts each link between a client and PostgreSQL, before, during and after a commit. */
@Tag("slow")
class CutConnectionsTest {
  private static final List<Link> LINKS = new ArrayList<>();
  private static TestDatabase database;
  private static Connection direct;
  private static TestServer server;

  /** A URL whose connections depend on the cable. */
  record Link(String name, String url, Cable cable) {
    Connection connect() throws SQLException {
      return DriverManager.getConnection(url, "postgres", "");
    }

    @Override
    public String toString() {
      return name;
    }
  }

  @BeforeAll
  static void layCables() throws Exception {
    database = new TestDatabase();
    direct = database.direct();
    Table.createAll(direct, database.connect());
    Sql.run(database.connect(), "INSERT INTO account (id, v) VALUES (100, 0)");
    Cable upstream = new Cable(Postgres.port());
    server = new TestServer("postgresql://127.0.0.1:" + upstream.port(), List.of());
    Endpoint.Ports ports = new Endpoint.Ports(Postgres.port(), server.port(), server.pgPort());
    for (Endpoint endpoint : Endpoint.values()) {
      Cable cable = new Cable(endpoint.port(ports));
      LINKS.add(
          new Link(
              endpoint + ", at the client", endpoint.url(cable.port(), database.name()), cable));
      if (endpoint != Endpoint.IN_PROCESS) {
        LINKS.add(
            new Link(endpoint + ", upstream", endpoint.url(ports, database.name()), upstream));
      }
    }
  }

  @AfterAll
  static void removeCables() throws IOException, SQLException {
    server.close();
    for (Link link : LINKS) {
      link.cable().close();
    }
    database.close();
  }

  static List<Link> links() {
    return LINKS;
  }

  @ParameterizedTest
  @MethodSource("links")
  void beforeTheCommitNothingIsKept(Link link) throws Exception {
    String before = balance();
    try (Connection client = link.connect()) {
      write(client);
      link.cable().loseRequestIf(() -> true);
      assertLost(client::commit);
    } finally {
      link.cable().loseRequestIf(() -> false);
    }
    assertThat(balance()).isEqualTo(before);
    assertRecovered(link);
  }

  @ParameterizedTest
  @MethodSource("links")
  void whileVersionsAreWrittenAllOrNothingIsKept(Link link) throws Exception {
    try (Connection client = link.connect();
        Connection blocker = database.direct()) {
      write(client);
      // The account's version comes first, so the cut falls between two tables' versions.
      Sql.run(blocker, "BEGIN", "LOCK reading_snapshot IN EXCLUSIVE MODE");
      Future<?> commit = Threads.inBackground(() -> assertLost(client::commit));
      Await.blocked(direct, 1);
      link.cable().cut();
      commit.get();
      Sql.run(blocker, "COMMIT");
    }
    assertRecovered(link);
  }

  @ParameterizedTest
  @MethodSource("links")
  void afterTheCommitItIsKeptOnce(Link link) throws Exception {
    int before = Integer.parseInt(balance());
    try (Connection client = link.connect();
        Connection observer = database.direct()) {
      write(client);
      String committed = "SELECT v > " + before + " FROM account WHERE id = 100";
      link.cable().loseReplyIf(() -> Sql.value(observer, committed).equals("t"));
      assertLost(client::commit);
    } finally {
      link.cable().loseReplyIf(() -> false);
    }
    assertThat(balance()).isEqualTo(String.valueOf(before + 1));
    assertRecovered(link);
  }

  @Test
  void atRandomUnderLoadEveryCommitHasItsVersions() throws Exception {
    Random random = new Random(1);
    Journal journal = new Journal();
    try (Workload workload = new Workload(101, journal).expectingFaults()) {
      for (Link link : LINKS) {
        link.cable().loseRequestIf(() -> random.nextInt(120) == 0);
        link.cable().loseReplyIf(() -> random.nextInt(120) == 0);
        workload.start(Role.WRITER, link.url());
      }
      workload.start(Role.MIGRATOR, LINKS.get(0).url());
      workload.advance(80);
      assertThat(workload.lostConnections()).isGreaterThan(20);
    } finally {
      for (Link link : LINKS) {
        link.cable().loseRequestIf(() -> false);
        link.cable().loseReplyIf(() -> false);
      }
    }
    CommitLog.awaitQuiet(direct);
    HistoryAudit.ofVersions(direct)
        .checkReceipts(journal)
        .checkClock()
        .checkOrder()
        .checkErrors(journal);
    assertThat(journal.acknowledged()).isNotEmpty();
  }

  private static void write(Connection client) throws SQLException {
    client.setAutoCommit(false);
    Sql.run(
        client,
        "UPDATE account SET v = v + 1 WHERE id = 100",
        "INSERT INTO reading (id, v) VALUES (100, 0) ON CONFLICT (id) DO UPDATE SET v = reading.v + 1");
  }

  /** Taking the row's lock waits out a transaction that has lost its client. */
  private static String balance() throws SQLException {
    Sql.run(direct, "SET lock_timeout = '30s'");
    return Sql.value(direct, "SELECT v FROM account WHERE id = 100 FOR UPDATE");
  }

  private static SQLException assertLost(ThrowingCallable call) {
    SQLException error = catchThrowableOfType(SQLException.class, call);
    assertThat((Throwable) error).as("the error of a lost connection").isNotNull();
    assertThat(error.getSQLState()).as(error.getMessage()).startsWith("08");
    return error;
  }

  private static void assertRecovered(Link link) throws Exception {
    int before = Integer.parseInt(balance());
    Await.until(
        "a new connection commits",
        () -> {
          try (Connection client = link.connect()) {
            write(client);
            client.commit();
            return true;
          } catch (SQLException e) {
            // A pool may still hold a connection that the cut broke.
            assertThat(Workload.isConnectionLost(e)).as(e.getMessage()).isTrue();
            return false;
          }
        });
    assertThat(balance()).isEqualTo(String.valueOf(before + 1));
    HistoryAudit.ofVersions(direct).checkClock();
  }
}
