package dev.hindsight.regression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.collect.Maps;
import dev.hindsight.testing.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/**
 * One run of the tests, on a new cluster. The arguments are the run's name, which is a capture mode
 * or starts with "direct", PostgreSQL's port, the port for the tests, the folder for its log, and
 * the tests to run if not all. The working folder holds PostgreSQL's folder {@code regress}.
 */
public final class Run {
  private static final String DATABASE = "regression";
  private static final String SHARED_NAMES =
      """
      SELECT relname FROM pg_class WHERE relnamespace = 'hindsight'::regnamespace
      UNION SELECT proname FROM pg_proc WHERE pronamespace = 'hindsight'::regnamespace""";

  private final Path folder = Path.of("").toAbsolutePath();
  private final Path regress = folder.resolve("regress");
  private final RunLog log = new RunLog();
  private final int directPort;
  private final int port;

  private Run(int directPort, int port) {
    this.directPort = directPort;
    this.port = port;
  }

  public static void main(String[] arguments) throws Exception {
    String name = arguments[0];
    Run run = new Run(Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
    List<String> tests = run.scheduled(List.of(arguments).subList(4, arguments.length));
    long start = System.nanoTime();
    run.createDatabase();
    switch (name) {
      case "direct" -> run.directly(tests);
      case "direct-again" -> run.besideAnotherClient(tests);
      case "proxy" -> run.tracking(tests, "");
      default -> run.tracking(tests, " WITH (capture = '" + name + "')");
    }
    run.log.write(Path.of(arguments[3]), name);
    System.out.printf(
        "%s: %d tests in %d s%n", name, tests.size(), (System.nanoTime() - start) / 1_000_000_000);
  }

  /** The first test makes the tables that most others read. */
  private List<String> scheduled(List<String> wanted) throws IOException {
    List<String> all =
        Files.readAllLines(regress.resolve("parallel_schedule")).stream()
            .filter(line -> line.startsWith("test: "))
            .flatMap(line -> Stream.of(line.split(" +")).skip(1))
            .toList();
    for (String test : wanted) {
      if (!all.contains(test)) {
        throw new IllegalArgumentException(test + " is no capture mode, and none of " + all);
      }
    }
    return all.stream()
        .filter(test -> wanted.isEmpty() || wanted.contains(test) || test.equals(all.get(0)))
        .toList();
  }

  private void createDatabase() throws SQLException {
    try (Connection admin = connect(directPort, "postgres")) {
      Sql.run(admin, "CREATE DATABASE " + DATABASE + " TEMPLATE template0");
    }
  }

  private void directly(List<String> tests) throws Exception {
    for (String test : tests) {
      test(test, Tap.Observer.NONE);
    }
  }

  /** Any other client changes the ids of transactions and of temporary schemas. */
  private void besideAnotherClient(List<String> tests) throws Exception {
    try (Connection other = connect(directPort, DATABASE)) {
      Sql.run(other, "SELECT pg_current_xact_id()");
      directly(tests);
    }
  }

  private void tracking(List<String> tests, String options) throws Exception {
    try (Connection admin = connect(port, DATABASE);
        Connection direct = connect(directPort, DATABASE)) {
      // With a table that is always tracked, no test meets a Hindsight that has nothing to do.
      Sql.run(
          admin,
          "CREATE SCHEMA hindsight_regression",
          "CREATE TABLE hindsight_regression.hindsight_first (id int PRIMARY KEY)",
          "ALTER TABLE hindsight_regression.hindsight_first ADD SYSTEM VERSIONING" + options);
      log.sharedNames().addAll(Sql.rows(direct, SHARED_NAMES));
      Tracker tracker = new Tracker(options, log, new Audit(direct, admin, log));
      Map<String, Integer> lastUse = new HashMap<>();
      for (String test : tests) {
        Audit.words(Files.readString(script(test), ISO_8859_1))
            .forEach(word -> lastUse.put(word, tests.indexOf(test)));
      }
      for (String test : tests) {
        tracker.start(test);
        test(test, tracker);
        int done = tests.indexOf(test);
        tracker.finish(admin, Maps.filterValues(lastUse, last -> last > done).keySet());
      }
    }
  }

  private static Connection connect(int port, String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:%d/%s".formatted(port, database),
        System.getenv("PGUSER"),
        System.getenv("PGPASSWORD"));
  }

  /** To connect again, psql logs in before it leaves its old connection. */
  private void test(String test, Tap.Observer observer) throws Exception {
    long start = System.nanoTime();
    List<LoggedExchange> exchanges = new ArrayList<>();
    log.tests().put(test, exchanges);
    InetAddress loopback = InetAddress.getLoopbackAddress();
    ExecutorService inTurn = Executors.newSingleThreadExecutor();
    List<Future<?>> connections = new ArrayList<>();
    try (ServerSocket listener = new ServerSocket(0, 1, loopback)) {
      listener.setSoTimeout(20);
      Process process = psql(test, listener.getLocalPort());
      try {
        while (process.isAlive()) {
          Wire psql;
          try {
            psql = new Wire(listener.accept());
          } catch (SocketTimeoutException e) {
            continue;
          }
          Wire server = new Wire(new Socket(loopback, port));
          Tap tap = new Tap(psql, server, observer, exchanges, folder.toString());
          tap.logIn();
          connections.add(
              inTurn.submit(
                  () -> {
                    try (psql;
                        server) {
                      tap.relay();
                      return null;
                    }
                  }));
        }
        for (Future<?> connection : connections) {
          connection.get();
        }
      } finally {
        process.destroy();
        inTurn.shutdownNow();
      }
    }
    Files.writeString(
        folder.resolve("tests.log"),
        "%s took %d ms%n".formatted(test, (System.nanoTime() - start) / 1_000_000),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  private Path script(String test) {
    return regress.resolve("sql/" + test + ".sql");
  }

  /** With the settings that PostgreSQL's own pg_regress gives it. */
  private Process psql(String test, int tapPort) throws IOException {
    ProcessBuilder psql =
        new ProcessBuilder(
                "psql", "--no-psqlrc", "--quiet", "--port=" + tapPort, "--dbname=" + DATABASE)
            .redirectInput(script(test).toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectErrorStream(true);
    psql.environment()
        .putAll(
            Map.of(
                "PG_ABS_SRCDIR", regress.toString(),
                "PG_ABS_BUILDDIR", folder.toString(),
                "PG_LIBDIR", regress.toString(),
                "PG_DLSUFFIX", ".so",
                "PGAPPNAME", "pg_regress/" + test,
                "PGTZ", "America/Los_Angeles",
                "PGDATESTYLE", "Postgres, MDY",
                "PGOPTIONS", "-c intervalstyle=postgres_verbose",
                "PGGSSENCMODE", "disable",
                "LC_ALL", "C"));
    return psql.start();
  }
}
