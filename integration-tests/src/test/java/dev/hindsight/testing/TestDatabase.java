package dev.hindsight.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** An empty database for one test. Closing it closes the connections that it handed out. */
public final class TestDatabase implements AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final String name = "test_" + COUNT.incrementAndGet();
  private final List<Connection> connections = new CopyOnWriteArrayList<>();

  public TestDatabase() {
    this("");
  }

  /** With these clauses of CREATE DATABASE. */
  public TestDatabase(String clauses) {
    administer("CREATE DATABASE " + name + " " + clauses);
  }

  public String name() {
    return name;
  }

  /** Connects through the in-process driver. Each property is {@code name=value}. */
  public Connection connect(String... properties) throws SQLException {
    return connect(FrontEnd.IN_PROCESS, properties);
  }

  public Connection connect(FrontEnd frontEnd, String... properties) throws SQLException {
    return open(frontEnd.url(name), properties);
  }

  /** Connects with plain pgjdbc, directly. */
  public Connection direct(String... properties) throws SQLException {
    return open(directUrl(name), properties);
  }

  @Override
  public void close() throws SQLException {
    for (Connection connection : connections) {
      connection.close();
    }
    administer("DROP DATABASE " + name + " WITH (FORCE)");
  }

  private Connection open(String url, String... settings) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("user", "postgres");
    for (String setting : settings) {
      int equals = setting.indexOf('=');
      properties.setProperty(setting.substring(0, equals), setting.substring(equals + 1));
    }
    Connection connection = DriverManager.getConnection(url, properties);
    connections.add(connection);
    return connection;
  }

  private static String directUrl(String database) {
    return "jdbc:postgresql://127.0.0.1:" + Postgres.port() + "/" + database;
  }

  private static void administer(String sql) {
    try (Connection connection =
            DriverManager.getConnection(directUrl("postgres"), "postgres", "");
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }
}
