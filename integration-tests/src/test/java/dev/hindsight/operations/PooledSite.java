package dev.hindsight.operations;

import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.TestServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.function.UnaryOperator;

/** PgBouncer and a Hindsight server before the shared PostgreSQL, in both orders. */
final class PooledSite implements AutoCloseable {
  /** The ways to PostgreSQL. The pooler is behind Hindsight unless the name says otherwise. */
  enum Chain {
    IN_PROCESS,
    THIN,
    AVATICA,
    EXTENDED_PROTOCOL,
    SIMPLE_PROTOCOL,
    EXTENDED_PROTOCOL_POOLER_IN_FRONT,
    SIMPLE_PROTOCOL_POOLER_IN_FRONT
  }

  private final String settings;
  private final PgBouncer behind;
  private final TestServer server;
  private final PgBouncer inFront;

  PooledSite() throws IOException {
    this(UnaryOperator.identity(), "");
  }

  /** Takes a change to the manual's pgbouncer.ini, and what follows the ? in Hindsight's URLs. */
  PooledSite(UnaryOperator<String> change, String settings) throws IOException {
    this.settings = settings.isEmpty() ? "" : "?" + settings;
    behind = new PgBouncer(Postgres.port(), change);
    server = new TestServer("postgresql://127.0.0.1:" + behind.port() + this.settings, List.of());
    inFront = new PgBouncer(TestServer.shared().pgPort(), change);
  }

  /** Where a client of the PostgreSQL protocol connects. */
  int port(boolean poolerInFront) {
    return poolerInFront ? inFront.port() : server.pgPort();
  }

  /** Each property is {@code name=value}. */
  Connection connect(Chain chain, String database, String... properties) throws SQLException {
    String front = "jdbc:postgresql://127.0.0.1:" + inFront.port() + "/" + database;
    String url =
        switch (chain) {
          case IN_PROCESS ->
              "jdbc:hindsight:postgresql://127.0.0.1:" + behind.port() + "/" + database + settings;
          case THIN -> server.url(database);
          case AVATICA ->
              "jdbc:avatica:remote:url=http://127.0.0.1:%d/%s;serialization=protobuf"
                  .formatted(server.port(), database);
          case EXTENDED_PROTOCOL -> server.pgUrl(database);
          case SIMPLE_PROTOCOL -> server.pgUrl(database) + "?preferQueryMode=simple";
          case EXTENDED_PROTOCOL_POOLER_IN_FRONT -> front + "?prepareThreshold=0";
          case SIMPLE_PROTOCOL_POOLER_IN_FRONT -> front + "?preferQueryMode=simple";
        };
    return chain == Chain.AVATICA
        ? new org.apache.calcite.avatica.remote.Driver().connect(url, login(properties))
        : DriverManager.getConnection(url, login(properties));
  }

  /** Plain pgjdbc on the pooler that is behind Hindsight. */
  Connection neighbour(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + behind.port() + "/" + database,
        login("prepareThreshold=0"));
  }

  @Override
  public void close() throws IOException, InterruptedException {
    inFront.close();
    server.close();
    behind.close();
  }

  private static Properties login(String... settings) {
    Properties properties = new Properties();
    properties.setProperty("user", PgBouncer.USER);
    properties.setProperty("password", PgBouncer.PASSWORD);
    for (String setting : settings) {
      String[] sides = setting.split("=", 2);
      properties.setProperty(sides[0], sides[1]);
    }
    return properties;
  }
}
