package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.model.Endpoint.Ports;
import dev.hindsight.model.ModelClient.Role;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * SIGKILL under load, with two servers and the in-process driver on one durable PostgreSQL. {@code
 * -Dfaults.kills} sets how often each test kills.
 */
@Tag("slow")
@DisabledOnOs(OS.WINDOWS)
@Isolated("Another test's socket could take a killed server's port")
class CrashTest {
  private static final int KILLS = Integer.getInteger("faults.kills", 2);
  private static final int STEPS = 10;
  private static final String DATABASE = "postgres";

  private static final List<Ports> PORTS = new ArrayList<>();
  private static final List<Program> SERVERS = new ArrayList<>();
  private static Cluster cluster;

  private final Journal journal = new Journal();

  @BeforeAll
  static void startEverything(@TempDir Path folder) throws Exception {
    cluster = new Cluster(folder.resolve("data"), Map.of());
    for (int i = 0; i < 2; i++) {
      PORTS.add(new Ports(cluster.port(), Cluster.freePort(), Cluster.freePort()));
      SERVERS.add(Jvm.server(PORTS.get(i)));
    }
    try (Connection direct = cluster.direct();
        Connection hindsight = connect(Endpoint.IN_PROCESS)) {
      assertThat(
              Sql.value(
                  direct, "SELECT current_setting('fsync'), current_setting('synchronous_commit')"))
          .isEqualTo("on|on");
      Table.createAll(direct, hindsight);
    }
  }

  @AfterAll
  static void stopEverything() throws Exception {
    for (Program server : SERVERS) {
      server.close();
    }
    cluster.close();
  }

  @Test
  void ofAClientLeavesWholeTransactionsAndNoLocks() throws Exception {
    try (Workload workload = load(201)) {
      for (int kill = 0; kill < KILLS; kill++) {
        List<String> arguments = new ArrayList<>(List.of(String.valueOf(210 + kill)));
        for (Endpoint endpoint : Endpoint.values()) {
          arguments.add(endpoint.url(PORTS.get(0), DATABASE));
        }
        try (Program client = Jvm.start(ClientProcess.class, arguments)) {
          client.awaitOutput("(" + ClientProcess.BUSY + ")");
          Program.Result result = client.kill();
          assertThat(result.code()).as("the status after SIGKILL").isEqualTo(137);
          ClientProcess.readInto(journal, result.out());
        }
        workload.advance(STEPS);
      }
      assertThat(workload.lostConnections()).isZero();
    }
    audit();
  }

  @Test
  void ofOneServerLosesNothingAndTheOtherGoesOn() throws Exception {
    try (Workload workload = load(202)) {
      for (int kill = 0; kill < KILLS; kill++) {
        int victim = kill % 2;
        SERVERS.get(victim).kill();
        try (Workload survivors = new Workload(220 + kill, journal)) {
          for (Endpoint endpoint : Endpoint.values()) {
            survivors.start(Role.WRITER, endpoint.url(PORTS.get(1 - victim), DATABASE));
          }
          survivors.advance(STEPS);
        }
        SERVERS.set(victim, Jvm.server(PORTS.get(victim)));
        workload.advance(STEPS);
      }
      assertThat(workload.lostConnections()).isPositive();
    }
    audit();
  }

  @Test
  void ofPostgresLosesNoAcknowledgedCommitAndTheServersRecover() throws Exception {
    try (Workload workload = load(203)) {
      for (int kill = 0; kill < KILLS; kill++) {
        cluster.kill();
        cluster.start();
        workload.advance(STEPS);
      }
      assertThat(workload.lostConnections()).isPositive();
    }
    audit();
  }

  private Workload load(long seed) throws Exception {
    Workload workload = new Workload(seed, journal).expectingFaults();
    for (Endpoint endpoint : Endpoint.values()) {
      for (Ports ports : endpoint == Endpoint.IN_PROCESS ? PORTS.subList(0, 1) : PORTS) {
        workload.start(Role.WRITER, endpoint.url(ports, DATABASE));
      }
    }
    workload.start(Role.MIGRATOR, Endpoint.THIN.url(PORTS.get(0), DATABASE));
    workload.start(Role.OBSERVER, Endpoint.PROTOCOL.url(PORTS.get(1), DATABASE));
    workload.advance(STEPS);
    return workload;
  }

  private void audit() throws SQLException {
    try (Connection direct = cluster.direct()) {
      CommitLog.awaitQuiet(direct);
      HistoryAudit.ofVersions(direct)
          .checkReceipts(journal)
          .checkClock()
          .checkOrder()
          .checkAnswers(journal)
          .checkErrors(journal);
    }
    assertThat(journal.acknowledged()).isNotEmpty();
  }

  private static Connection connect(Endpoint endpoint) throws SQLException {
    return DriverManager.getConnection(endpoint.url(PORTS.get(0), DATABASE), "postgres", "");
  }
}
