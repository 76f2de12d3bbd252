package dev.hindsight.benchmark;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.testing.Sql;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;

/** What each way to keep history adds to a write. */
final class Writes {
  private static final String UPDATE = "UPDATE t SET n = n + 1 WHERE id = ?";
  private static final int BULK = 50_000;

  /** The work, on the connection of one method. */
  private interface Recipe {
    Race.Work on(Connection connection) throws SQLException;
  }

  private final Site site;
  private final Floor floor;
  private final Random random = new Random(1);
  private final Map<HistoryMethod, Connection> connections = new EnumMap<>(HistoryMethod.class);

  Writes(Site site) throws SQLException {
    this.site = site;
    this.floor = new Floor(site);
    for (HistoryMethod method : HistoryMethod.values()) {
      connections.put(method, method.table(site, "writes_" + method, Site.ROWS));
    }
  }

  void small() throws Exception {
    race("1-row UPDATE, autocommit", 15, 1000, connection -> update(connection, Site.ROWS))
        .add(Floor.LABEL, floor.update("= ?", this::key))
        .run();
    Race.Work pause = () -> Thread.sleep(Catalog.MAX_AGE.toMillis() + 20);
    new Race("1-row UPDATE, after the connection has been idle", 21, 1)
        .add(
            HistoryMethod.NONE.label(),
            pause,
            update(connections.get(HistoryMethod.NONE), Site.ROWS))
        .add(
            HistoryMethod.HINDSIGHT.label(),
            pause,
            update(connections.get(HistoryMethod.HINDSIGHT), Site.ROWS))
        .run();
    race(
            "1-row INSERT, autocommit",
            7,
            1000,
            connection ->
                each(
                    connection,
                    "INSERT INTO t (id, name, status, amount, n) VALUES (?, 'new', 'active', 1, 0)"))
        .run();
    race(
            "1-row DELETE, autocommit",
            7,
            1000,
            connection -> each(connection, "DELETE FROM t WHERE id = ?"))
        .run();
    race(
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
            })
        .add(Floor.LABEL, floor.transaction(10, this::key))
        .run();
  }

  void bulk() throws Exception {
    race(
            "50,000 rows in one UPDATE",
            9,
            1,
            connection -> {
              PreparedStatement update =
                  connection.prepareStatement("UPDATE t SET n = n + 1 WHERE id <= ?");
              return () -> Site.execute(update, BULK);
            })
        .add(Floor.LABEL, floor.update("<= ?", () -> BULK))
        .run();
    race(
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
            })
        .run();
    Race copy = new Race("COPY of 50,000 rows", 5, 1);
    String rows =
        IntStream.rangeClosed(1, BULK)
            .mapToObj(i -> -i + "\tcopied\tactive\t1\t0\n")
            .collect(joining());
    connections.forEach(
        (method, connection) ->
            copy.add(
                method.label(),
                () -> Sql.run(connection, "DELETE FROM t WHERE id < 0", "VACUUM t"),
                () ->
                    connection
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn(
                            "COPY t (id, name, status, amount, n) FROM STDIN",
                            new StringReader(rows))));
    copy.run();
  }

  void growth() throws Exception {
    Connection usual = connections.get(HistoryMethod.HINDSIGHT);
    Connection large = HistoryMethod.HINDSIGHT.table(site, "writes_large", 10 * Site.ROWS);
    Connection deep = HistoryMethod.HINDSIGHT.table(site, "writes_deep", Site.ROWS);
    Sql.run(
        deep,
        """
        INSERT INTO t_snapshot
        SELECT 1, 'old', 'active', 0, -i, md5(i::text), at, at, at + interval '1 second'
        FROM generate_series(1, 100000) AS i, LATERAL (SELECT timestamptz '2020-01-01' + i * interval '1 second') AS x (at)""",
        "VACUUM ANALYZE t_snapshot",
        "CHECKPOINT");
    new Race("1-row UPDATE through Hindsight, as the data grows", 15, 1000)
        .add("the usual write", update(usual, Site.ROWS))
        .add("a key with 100,000 versions", update(deep, 1))
        .add("a table ten times larger", update(large, 10 * Site.ROWS))
        .run();
    System.out.println(
        "Bytes a row, with indexes: "
            + Sql.value(
                large,
                """
            SELECT format('%s in the table, %s a version in the history, and %s a key lock',
                          pg_total_relation_size('t') / count(*), pg_total_relation_size('t_snapshot') / count(*),
                          pg_total_relation_size((SELECT 'hindsight.key_locks_' || id FROM hindsight.tracking WHERE source = 't'::regclass)::regclass) / count(*))
            FROM t_snapshot"""));
  }

  private Race.Work update(Connection connection, int keys) throws SQLException {
    PreparedStatement update = connection.prepareStatement(UPDATE);
    return () -> Site.execute(update, 1 + random.nextInt(keys));
  }

  /** Runs the statement for one key after another, from beyond the table's own. */
  private static Race.Work each(Connection connection, String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    AtomicInteger key = new AtomicInteger(Site.ROWS);
    return () -> Site.execute(statement, key.incrementAndGet());
  }

  private int key() {
    return 1 + random.nextInt(Site.ROWS);
  }

  private Race race(String title, int rounds, int repeats, Recipe recipe) throws Exception {
    Race race = new Race(title, rounds, repeats);
    for (Map.Entry<HistoryMethod, Connection> method : connections.entrySet()) {
      race.add(method.getKey().label(), recipe.on(method.getValue()));
    }
    return race;
  }
}
