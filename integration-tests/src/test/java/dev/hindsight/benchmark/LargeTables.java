package dev.hindsight.benchmark;

import static dev.hindsight.testing.Threads.inBackground;

import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/** How long ADD and changes of tracking take on a large table, and how long its writers wait. */
final class LargeTables {
  private static final int ROWS = 1_000_000;
  private static final int ROUNDS = 7;
  private static final int EMPTY_TABLES = 300;

  /** Each is run once a round, with the round's number. */
  private static final List<String> CHANGES =
      List.of(
          "ALTER TABLE t ALTER name TYPE varchar(10%1$s)",
          "ALTER TABLE t SET SYSTEM VERSIONING (retention = '1%1$s years')",
          "ALTER TABLE t ADD note%1$s text",
          "ALTER TABLE t RENAME note%1$s TO remark%1$s",
          "ALTER TABLE t ADD flag%1$s boolean NOT NULL DEFAULT false",
          "CREATE TABLE t%1$s PARTITION OF t FOR VALUES FROM (%1$s0000000) TO (%1$s0000001)",
          "ALTER TABLE t DETACH PARTITION t%1$s",
          "ALTER TABLE t ATTACH PARTITION t%1$s FOR VALUES FROM (%1$s0000000) TO (%1$s0000001)",
          "DROP TABLE t%1$s");

  private final Site site;

  LargeTables(Site site) {
    this.site = site;
  }

  void run() throws Exception {
    System.out.println("ADD of 1,000,000 rows beside a writer: its time, and the longest write");
    load("blocked", "proxy", "BEGIN; %s; COMMIT", "in a transaction block");
    load("by_proxy", "proxy", "%s", "in autocommit");
    load("by_trigger", "trigger", "%s", "the same by trigger, written directly");
    for (String capture : List.of("proxy", "trigger")) {
      changes(capture);
    }
    emptyTables();
  }

  private void load(String schema, String capture, String form, String label) throws Exception {
    HistoryMethod.NONE.table(site, schema, ROWS).close();
    AtomicBoolean done = new AtomicBoolean();
    try (Connection owner = site.inProcess(schema);
        Connection writer =
            capture.equals("proxy") ? site.inProcess(schema) : site.direct(schema)) {
      Future<Double> longest = inBackground(() -> longestWrite(writer, done));
      String add = "ALTER TABLE t ADD SYSTEM VERSIONING WITH (capture = '" + capture + "')";
      double millis = millis(owner, form.formatted(add));
      done.set(true);
      System.out.printf(Locale.ROOT, "  %-40s %,8.0f ms %,8.0f ms%n", label, millis, longest.get());
      if (!Sql.value(owner, "VERIFY SYSTEM VERSIONING t").contains("sound")) {
        throw new IllegalStateException("The load of " + schema + " has lost a version");
      }
      Sql.run(owner, "DROP SCHEMA " + schema + " CASCADE");
    }
  }

  private static double longestWrite(Connection writer, AtomicBoolean done) throws SQLException {
    Random random = new Random(1);
    long longest = 0;
    try (PreparedStatement update =
        writer.prepareStatement("UPDATE t SET n = n + 1 WHERE id = ?")) {
      while (!done.get()) {
        long start = System.nanoTime();
        Site.execute(update, 1 + random.nextInt(ROWS));
        longest = Math.max(longest, System.nanoTime() - start);
      }
    }
    return longest / 1e6;
  }

  private void changes(String capture) throws SQLException {
    System.out.println(
        "Changes that touch no value of 1,000,000 rows, by " + capture + ": the median time");
    try (Connection owner = site.inProcess(capture)) {
      Sql.run(
          owner,
          "CREATE SCHEMA " + capture,
          "CREATE TABLE t (id int PRIMARY KEY, name varchar(50)) PARTITION BY RANGE (id)",
          "CREATE TABLE t0 PARTITION OF t FOR VALUES FROM (0) TO (10000000)",
          "INSERT INTO t SELECT i, 'customer ' || i FROM generate_series(1, " + ROWS + ") i",
          "ALTER TABLE t ADD SYSTEM VERSIONING WITH (added_columns = 'fill', capture = '"
              + capture
              + "')",
          "VACUUM ANALYZE");
      double[][] millis = new double[CHANGES.size()][ROUNDS];
      for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < CHANGES.size(); i++) {
          millis[i][round] = millis(owner, CHANGES.get(i).formatted(round + 1));
        }
      }
      for (int i = 0; i < CHANGES.size(); i++) {
        System.out.printf(
            Locale.ROOT, "  %,6.0f ms  %s%n", median(millis[i]), CHANGES.get(i).formatted(1));
      }
      Sql.run(owner, "DROP SCHEMA " + capture + " CASCADE");
    }
  }

  private void emptyTables() throws SQLException {
    System.out.println("ADD of an empty table: the median time, by how many are tracked");
    try (Connection owner = site.inProcess("public")) {
      List<Double> millis = new ArrayList<>();
      for (int i = 1; i <= EMPTY_TABLES; i++) {
        Sql.run(owner, "CREATE TABLE t" + i + " (id int PRIMARY KEY, name text, n int)");
        millis.add(millis(owner, "ALTER TABLE t" + i + " ADD SYSTEM VERSIONING"));
        if (i % 100 == 0) {
          System.out.printf(
              Locale.ROOT,
              "  up to %,5d %,6.0f ms%n",
              i,
              median(millis.stream().mapToDouble(Double::doubleValue).toArray()));
          millis.clear();
        }
      }
    }
  }

  private static double millis(Connection connection, String sql) throws SQLException {
    long start = System.nanoTime();
    Sql.run(connection, sql);
    return (System.nanoTime() - start) / 1e6;
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
