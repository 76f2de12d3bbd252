package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.model.ModelClient.Role;
import dev.hindsight.testing.Await;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the clock behind the history, every commit still has its versions, in order. */
@Tag("slow")
class ClockTest {
  @Test
  void versionsThatStartAheadOfTheClockAreFollowedInOrder() throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Connection direct = database.direct();
      Table.createAll(direct, database.connect());
      Journal journal = new Journal();
      write(database, 301, journal);
      for (Table table : Table.values()) {
        Sql.run(
            direct,
            "UPDATE %s_snapshot SET dbt_valid_from = dbt_valid_from + interval '1 hour', dbt_valid_to = dbt_valid_to + interval '1 hour'"
                .formatted(table));
      }
      int ahead = HistoryAudit.ofVersions(direct).transactions();
      write(database, 302, journal);
      HistoryAudit audit =
          HistoryAudit.ofVersionsAheadOfTheClock(direct)
              .checkReceipts(journal)
              .checkErrors(journal);
      assertThat(audit.transactions()).isGreaterThan(ahead);
    }
  }

  @Test
  void aTransactionHasOneInstantThoughTheClockStepsBackDuringIt(@TempDir Path folder)
      throws Exception {
    try (Cluster cluster = withFakeClock(folder);
        Connection direct = cluster.direct();
        Connection hindsight =
            DriverManager.getConnection(
                Endpoint.IN_PROCESS.url(cluster.port(), "postgres"), "postgres", "")) {
      for (String table : List.of("a", "b")) {
        Sql.run(
            hindsight,
            "CREATE TABLE " + table + " (id int PRIMARY KEY)",
            "ALTER TABLE " + table + " ADD SYSTEM VERSIONING");
      }
      Sql.run(hindsight, "BEGIN", "INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (1)");
      setClockBack(3600, folder, direct);
      Sql.run(hindsight, "COMMIT");

      assertThat(
              Sql.rows(
                  direct,
                  "SELECT a.dbt_valid_from = b.dbt_valid_from FROM a_snapshot a, b_snapshot b"))
          .containsExactly("t");
    }
  }

  @Test
  void answersStayAndTransactionsAreWholeAfterTheClockStepsBack(@TempDir Path folder)
      throws Exception {
    try (Cluster cluster = withFakeClock(folder);
        Connection direct = cluster.direct();
        Connection hindsight =
            DriverManager.getConnection(
                Endpoint.IN_PROCESS.url(cluster.port(), "postgres"), "postgres", "")) {
      Sql.run(
          hindsight,
          "CREATE TABLE a (id int PRIMARY KEY, v int); CREATE TABLE b (id serial PRIMARY KEY)",
          "INSERT INTO a VALUES (1, 50), (2, 50)",
          "ALTER TABLE a ADD SYSTEM VERSIONING; ALTER TABLE b ADD SYSTEM VERSIONING");
      setClock(1800, folder);
      Sql.run(hindsight, "UPDATE a SET v = 60 WHERE id = 1");
      setClock(3600, folder);
      String asOf =
          " FOR SYSTEM_TIME AS OF '" + Sql.value(direct, "SELECT now()") + "' ORDER BY id";
      assertThat(Sql.rows(hindsight, "SELECT id, v FROM a" + asOf)).containsExactly("1|60", "2|50");

      setClock(600, folder);
      Sql.run(hindsight, "INSERT INTO a VALUES (3, 0)");
      Sql.run(
          hindsight,
          "UPDATE a SET v = v - 10 WHERE id = 1; UPDATE a SET v = v + 10 WHERE id = 2; INSERT INTO b DEFAULT VALUES");

      assertThat(Sql.rows(hindsight, "SELECT id, v FROM a" + asOf)).containsExactly("1|60", "2|50");
      assertThat(Sql.value(hindsight, "SELECT sum(v) FROM a FOR SYSTEM_TIME AS OF now()"))
          .isEqualTo("100");
      assertThat(
              Sql.rows(
                  direct,
                  "SELECT a.id FROM a_snapshot a JOIN b_snapshot USING (dbt_valid_from) ORDER BY 1"))
          .containsExactly("1", "2");
      assertThat(Sql.value(hindsight, "SELECT lastval()")).isEqualTo("1");

      // Once it has caught up, and after a year in which it was wrong, versions have its time
      // again.
      for (int seconds : List.of(7200, 365 * 86_400, 7300)) {
        setClock(seconds, folder);
        Sql.run(hindsight, "INSERT INTO b DEFAULT VALUES");
        assertThat(
                Sql.value(
                    direct,
                    "SELECT now() - dbt_valid_from BETWEEN '0' AND '1 minute' FROM b_snapshot ORDER BY id DESC LIMIT 1"))
            .isEqualTo("t");
      }
    }
  }

  @Test
  void theDatabasesClockStepsBackUnderLoad(@TempDir Path folder) throws Exception {
    try (Cluster cluster = withFakeClock(folder);
        TestServer server = new TestServer("postgresql://127.0.0.1:" + cluster.port(), List.of());
        Connection direct = cluster.direct();
        Connection hindsight =
            DriverManager.getConnection(
                Endpoint.IN_PROCESS.url(cluster.port(), "postgres"), "postgres", "")) {
      Table.createAll(direct, hindsight);
      Endpoint.Ports ports = new Endpoint.Ports(cluster.port(), server.port(), server.pgPort());
      Journal journal = new Journal();
      try (Workload workload = new Workload(303, journal)) {
        for (Endpoint endpoint : Endpoint.values()) {
          workload.start(Role.WRITER, endpoint.url(ports, "postgres"));
        }
        workload.start(Role.MIGRATOR, Endpoint.IN_PROCESS.url(ports, "postgres"));
        for (int seconds : List.of(60, 3600)) {
          workload.advance(25);
          setClockBack(seconds, folder, direct);
        }
        workload.advance(25);
      }
      HistoryAudit.ofVersionsAheadOfTheClock(direct).checkReceipts(journal).checkErrors(journal);
    }
  }

  /** {@code -Dfaketime.library} is the path of libfaketime. */
  private static Cluster withFakeClock(Path folder) throws Exception {
    String library = System.getProperty("faketime.library", "");
    assumeTrue(!library.isEmpty(), "needs -Dfaketime.library");
    Path offset = Files.writeString(folder.resolve("offset"), "+0\n");
    return new Cluster(
        folder.resolve("data"),
        Map.of(
            "LD_PRELOAD",
            library,
            "FAKETIME_TIMESTAMP_FILE",
            offset.toString(),
            "FAKETIME_NO_CACHE",
            "1",
            "FAKETIME_DONT_FAKE_MONOTONIC",
            "1"));
  }

  /** To this many seconds behind the true time. */
  private static void setClockBack(int seconds, Path folder, Connection direct) throws Exception {
    String before = Sql.value(direct, "SELECT clock_timestamp() - interval '30 seconds'");
    setClock(-seconds, folder);
    Await.condition(direct, "clock_timestamp() < '" + before + "'");
  }

  private static void setClock(int secondsAhead, Path folder) throws Exception {
    Path next = Files.writeString(folder.resolve("next"), "%+d\n".formatted(secondsAhead));
    Files.move(next, folder.resolve("offset"), StandardCopyOption.ATOMIC_MOVE);
  }

  private static void write(TestDatabase database, long seed, Journal journal) throws Exception {
    try (Workload workload = new Workload(seed, journal)) {
      workload.start(Role.WRITER, FrontEnd.IN_PROCESS.url(database.name()));
      workload.start(Role.WRITER, FrontEnd.THIN.url(database.name()));
      workload.advance(30);
    }
  }
}
