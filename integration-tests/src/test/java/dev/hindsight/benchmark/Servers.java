package dev.hindsight.benchmark;

import dev.hindsight.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.apache.calcite.avatica.jdbc.JdbcMeta;
import org.apache.calcite.avatica.remote.Driver.Serialization;
import org.apache.calcite.avatica.remote.LocalService;
import org.apache.calcite.avatica.server.HttpServer;

/**
 * A point query through Hindsight's server and through Avatica's own, each a process of its own.
 */
final class Servers {
  private static final String QUERY = "SELECT * FROM served.t WHERE id = ?";

  /** On two cores a server's JIT is still at work when a race's own warm-up ends. */
  private static final int WARM_UP = 20_000;

  /** Avatica's own server over pgjdbc. */
  static final class PlainAvatica {
    private PlainAvatica() {}

    public static void main(String[] arguments) throws Exception {
      HttpServer server =
          new HttpServer.Builder<>()
              .withHandler(new LocalService(new JdbcMeta(arguments[0])), Serialization.PROTOBUF)
              .withPort(0)
              .build();
      server.start();
      System.out.println("port " + server.getPort());
      server.join();
    }
  }

  private final Site site;
  private final Random random = new Random(1);

  Servers(Site site) {
    this.site = site;
  }

  void thinDriver() throws Exception {
    HistoryMethod.HINDSIGHT.table(site, "served", Site.ROWS).close();
    long start = System.nanoTime();
    try (Program hindsight =
        java(
            "dev.hindsight.internal.cli.Main",
            "serve",
            "--upstream",
            "postgresql://127.0.0.1:" + site.port(),
            "--http-port",
            "0",
            "--pg-port",
            "0")) {
      String port = hindsight.awaitOutput("jdbc:hindsight://[^:]+:(\\d+)");
      System.out.printf(
          Locale.ROOT, "The server is ready after %.1f s%n", (System.nanoTime() - start) / 1e9);
      try (Program avatica =
          java(
              PlainAvatica.class.getName(),
              site.directUrl() + "?user=postgres&password=" + Site.PASSWORD)) {
        Map<String, Connection> connections = new LinkedHashMap<>();
        connections.put("pgjdbc", site.direct("served"));
        connections.put(
            "Hindsight's thin driver",
            Site.open("jdbc:hindsight://127.0.0.1:" + port + "/" + site.database(), "served"));
        connections.put(
            "Avatica's own server",
            DriverManager.getConnection(
                "jdbc:avatica:remote:serialization=protobuf;url=http://127.0.0.1:"
                    + avatica.awaitOutput("port (\\d+)")));
        race(connections);
      }
      System.out.println("The server's resident memory after that: " + residentMemory(hindsight));
    }
  }

  private void race(Map<String, Connection> connections) throws Exception {
    Race reused = new Race("Point SELECT, a prepared statement reused", 20, 300);
    Race oneOff = new Race("Point SELECT, prepared for one use", 15, 200);
    for (Map.Entry<String, Connection> frontEnd : connections.entrySet()) {
      PreparedStatement kept = frontEnd.getValue().prepareStatement(QUERY);
      reused.add(frontEnd.getKey(), () -> query(kept));
      oneOff.add(frontEnd.getKey(), () -> queryOnce(frontEnd.getValue()));
      for (int i = 0; i < WARM_UP; i++) {
        query(kept);
        queryOnce(frontEnd.getValue());
      }
    }
    reused.run();
    oneOff.run();
  }

  private void queryOnce(Connection connection) throws SQLException {
    try (PreparedStatement once = connection.prepareStatement(QUERY)) {
      query(once);
    }
  }

  private void query(PreparedStatement statement) throws SQLException {
    statement.setInt(1, 1 + random.nextInt(Site.ROWS));
    Site.read(statement.executeQuery());
  }

  private static String residentMemory(Program program) throws IOException {
    return Files.readAllLines(Path.of("/proc", String.valueOf(program.pid()), "status")).stream()
        .filter(line -> line.startsWith("VmRSS:"))
        .map(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024 + " MB, with -Xmx256m")
        .findFirst()
        .orElseThrow();
  }

  private static Program java(String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Program.jdkTool("java"), "-Xmx256m", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments));
    return new Program(new ProcessBuilder(command));
  }
}
