package dev.hindsight.testing;

import dev.hindsight.internal.config.Sources;
import dev.hindsight.internal.config.StartupException;
import dev.hindsight.internal.serve.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A Hindsight server in this JVM, on a free port of loopback. */
public final class TestServer implements AutoCloseable {
  /** {@code -DpoolMode=transaction} has any test take the paths that a pooler calls for. */
  private static final String POOL_MODE =
      System.getProperty("poolMode") == null ? "" : "?poolMode=" + System.getProperty("poolMode");

  private final Server server;

  /** One in front of the shared PostgreSQL. */
  public TestServer(String... flags) {
    this("postgresql://127.0.0.1:" + Postgres.port() + POOL_MODE, List.of(flags));
  }

  public TestServer(String upstream, List<String> flags) {
    List<String> all =
        new ArrayList<>(List.of("--http-port=0", "--pg-port=0", "--upstream=" + upstream));
    all.addAll(flags);
    if (flags.stream().noneMatch(flag -> flag.startsWith("--drain-timeout"))) {
      all.add("--drain-timeout=1ms");
    }
    try {
      server = Server.start(Sources.parse(all.toArray(String[]::new)));
    } catch (StartupException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The one with default settings that all tests of a run share. It stops with the JVM. */
  public static TestServer shared() {
    return Shared.SERVER;
  }

  public int port() {
    return server.httpPort();
  }

  public int pgPort() {
    return server.pgPort();
  }

  /** Plain pgjdbc's URL for the protocol port. */
  public String pgUrl(String database) {
    return "jdbc:postgresql://127.0.0.1:" + pgPort() + "/" + database;
  }

  public String url(String database) {
    return "jdbc:hindsight://127.0.0.1:" + port() + "/" + database;
  }

  public Connection connect(TestDatabase database) throws SQLException {
    return DriverManager.getConnection(url(database.name()), "postgres", "");
  }

  public HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return Shared.HTTP.send(request(path).build(), HttpResponse.BodyHandlers.ofString());
  }

  public HttpResponse<String> post(String path, byte[] body, String... headers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request = request(path).POST(HttpRequest.BodyPublishers.ofByteArray(body));
    return Shared.HTTP.send(
        (headers.length == 0 ? request : request.headers(headers)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** The value on the line of /metrics that starts with this name, or zero if there is none. */
  public double metric(String name) throws IOException, InterruptedException {
    return get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(name + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
        .sum();
  }

  @Override
  public void close() {
    server.close();
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path));
  }

  private static final class Shared {
    static final HttpClient HTTP =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    static final TestServer SERVER = new TestServer();
  }
}
