package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A durable PostgreSQL of a test's own, run from the embedded one's programs, which can crash. */
final class Cluster implements AutoCloseable {
  private final Path programs;
  private final Path data;
  private final Map<String, String> environment;
  private final int port = freePort();
  private Program postmaster;

  Cluster(Path data, Map<String, String> environment) throws Exception {
    this.data = data;
    this.environment = environment;
    try (TestDatabase shared = new TestDatabase()) {
      programs =
          Path.of(
              Sql.value(shared.direct(), "SELECT setting FROM pg_config WHERE name = 'BINDIR'"));
    }
    Program.Result made =
        Program.run(
            command("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C", "-N"));
    assertThat(made.code()).as(made.err()).isZero();
    start();
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  int port() {
    return port;
  }

  Connection direct() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + port + "/postgres", "postgres", "");
  }

  void start() throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(
            command(
                "postgres",
                "--port=" + port,
                "--listen_addresses=127.0.0.1",
                "--unix_socket_directories=",
                "--fsync=on",
                "--synchronous_commit=on",
                "--max_prepared_transactions=2",
                "--wal_level=logical"));
    builder.environment().putAll(environment);
    postmaster = new Program(builder);
    Await.until(
        "PostgreSQL accepts connections",
        () -> {
          // It gives up at once while a backend from before a crash still holds the shared memory.
          if (ProcessHandle.of(postmaster.pid()).isEmpty()) {
            postmaster = new Program(builder);
          }
          return accepts();
        });
  }

  /** Sends SIGKILL to every one of its processes. */
  void kill() throws Exception {
    List<ProcessHandle> children =
        ProcessHandle.of(postmaster.pid()).orElseThrow().children().toList();
    children.forEach(ProcessHandle::destroyForcibly);
    postmaster.kill();
  }

  @Override
  public void close() throws Exception {
    Program.run(command("pg_ctl", "stop", "--mode=immediate"));
    postmaster.close();
  }

  private boolean accepts() {
    try (Connection connection = direct()) {
      return connection.isValid(0);
    } catch (SQLException notYet) {
      return false;
    }
  }

  private List<String> command(String program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      // PostgreSQL refuses to run as root. The embedded one is started in the same way.
      command.addAll(List.of("unshare", "-U"));
    }
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(arguments));
    command.addAll(List.of("-D", data.toString()));
    return command;
  }
}
