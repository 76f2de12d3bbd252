package dev.hindsight.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A real PgBouncer on loopback, with the configuration that the manual shows. */
final class PgBouncer implements AutoCloseable {
  /** The system property that names the program. */
  static final String PROGRAM = "pgbouncer";

  static final String USER = "pooled";
  static final String PASSWORD = "secret";

  private static final Path MANUAL = Path.of("../docs/operations.md");
  private static final Pattern INI = Pattern.compile("(?s)```ini\n(\\[databases].*?)```");

  private final Path folder = Files.createTempDirectory("pgbouncer");
  private final int port;
  private final Program program;

  PgBouncer(int upstream) throws IOException {
    this(upstream, UnaryOperator.identity());
  }

  PgBouncer(int upstream, UnaryOperator<String> change) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Matcher block = INI.matcher(Files.readString(MANUAL));
    assertThat(block.find()).as("a pgbouncer.ini in " + MANUAL).isTrue();
    String ini =
        block
            .group(1)
            .replace("port=5432", "port=" + upstream)
            .replace("listen_port = 6432", "listen_port = " + port);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.writeString(folder.resolve("pgbouncer.ini"), change.apply(ini));
    Files.writeString(folder.resolve("users.txt"), "\"%s\" \"%s\"\n".formatted(USER, PASSWORD));
    List<String> command = new ArrayList<>(List.of(System.getProperty(PROGRAM), "pgbouncer.ini"));
    if (System.getProperty("user.name").equals("root")) {
      // It refuses to run as root.
      command.add("--user=nobody");
    }
    program = new Program(new ProcessBuilder(command).directory(folder.toFile()));
    Await.until("PgBouncer listens", this::listens);
  }

  int port() {
    return port;
  }

  @Override
  public void close() throws IOException, InterruptedException {
    // At SIGTERM newer releases wait for their clients.
    program.kill();
    Files.delete(folder.resolve("pgbouncer.ini"));
    Files.delete(folder.resolve("users.txt"));
    Files.delete(folder);
  }

  private boolean listens() {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }
}
