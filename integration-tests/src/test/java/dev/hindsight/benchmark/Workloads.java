package dev.hindsight.benchmark;

import static java.util.stream.Collectors.joining;

import dev.hindsight.testing.Sql;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;

/** The writes that are raced, each on several connections that have a table {@code t}. */
final class Workloads {
  static final int BULK = 50_000;
  private static final String UPDATE = "UPDATE t SET n = n + 1 WHERE id = ?";

  /** The work, on one of the connections. */
  private interface Recipe {
    Race.Work on(Connection connection) throws SQLException;
  }

  private final Random random = new Random(1);
  private final Map<String, Connection> connections;

  /** The first connection is the baseline. */
  Workloads(Map<String, Connection> connections) {
    this.connections = connections;
  }

  Race update() throws SQLException {
    return race("1-row UPDATE, autocommit", 15, 1000, connection -> update(connection, Site.ROWS));
  }

  Race insert() throws SQLException {
    return race(
        "1-row INSERT, autocommit",
        7,
        1000,
        connection ->
            each(
                connection,
                "INSERT INTO t (id, name, status, amount, n) VALUES (?, 'new', 'active', 1, 0)"));
  }

  /** It deletes what {@link #insert} has made. */
  Race delete() throws SQLException {
    return race(
        "1-row DELETE, autocommit",
        7,
        1000,
        connection -> each(connection, "DELETE FROM t WHERE id = ?"));
  }

  Race transaction() throws SQLException {
    return race(
        "10 1-row UPDATEs in a transaction",
        15,
        200,
        connection -> {
          Race.Work update = update(connection, Site.ROWS);
          return () -> {
            connection.setAutoCommit(false);
            for (int i = 0; i < 10; i++) {
              update.run();
            }
            connection.commit();
            connection.setAutoCommit(true);
          };
        });
  }

  Race bulkUpdate() throws SQLException {
    return race(
        "50,000 rows in one UPDATE",
        9,
        1,
        connection -> {
          PreparedStatement update =
              connection.prepareStatement("UPDATE t SET n = n + 1 WHERE id <= ?");
          return () -> Site.execute(update, BULK);
        });
  }

  Race batch() throws SQLException {
    return race(
        "A batch of 1,000 UPDATEs",
        15,
        2,
        connection -> {
          PreparedStatement update = connection.prepareStatement(UPDATE);
          return () -> {
            for (int i = 0; i < 1000; i++) {
              update.setInt(1, key());
              update.addBatch();
            }
            update.executeBatch();
          };
        });
  }

  Race copy() {
    Race copy = new Race("COPY of 50,000 rows", 5, 1);
    String rows =
        IntStream.rangeClosed(1, BULK)
            .mapToObj(i -> -i + "\tcopied\tactive\t1\t0\n")
            .collect(joining());
    connections.forEach(
        (name, connection) ->
            copy.add(
                name,
                () -> Sql.run(connection, "DELETE FROM t WHERE id < 0", "VACUUM t"),
                () -> copyIn(connection, rows)));
    return copy;
  }

  static void copyIn(Connection connection, String rows) throws Exception {
    connection
        .unwrap(PGConnection.class)
        .getCopyAPI()
        .copyIn("COPY t (id, name, status, amount, n) FROM STDIN", new StringReader(rows));
  }

  Race.Work update(Connection connection, int keys) throws SQLException {
    PreparedStatement update = connection.prepareStatement(UPDATE);
    return () -> Site.execute(update, 1 + random.nextInt(keys));
  }

  int key() {
    return 1 + random.nextInt(Site.ROWS);
  }

  /** Runs the statement for one key after another, from beyond the table's own. */
  private static Race.Work each(Connection connection, String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    AtomicInteger key = new AtomicInteger(Site.ROWS);
    return () -> Site.execute(statement, key.incrementAndGet());
  }

  private Race race(String title, int rounds, int repeats, Recipe recipe) throws SQLException {
    Race race = new Race(title, rounds, repeats);
    for (Map.Entry<String, Connection> entrant : connections.entrySet()) {
      race.add(entrant.getKey(), recipe.on(entrant.getValue()));
    }
    return race;
  }
}
