package dev.hindsight.internal.client;

import com.google.common.base.Stopwatch;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Tells how far the loads of large tables have come, until it is closed. JDBC gives no notice
 * before its statement has ended, so it reads the stored figures, on a connection of its own that
 * it opens only once a statement has taken some time.
 */
public final class LoadProgress implements AutoCloseable {
  /** Opens another connection to the same database. */
  public interface Connector {
    Connection connect() throws SQLException;
  }

  /** More to tell, which is read along with the loads. */
  public interface Reading {
    List<String> news(SqlClient client) throws SQLException;
  }

  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

  private static final String LOADS =
      """
      SELECT source_name, load_percent, (SELECT max(lower(span)) FROM unnest(unloaded) AS span) > now() - ? * interval '1 ms'
      FROM hindsight.periods WHERE ended_at IS NULL AND load_percent IS NOT NULL ORDER BY 1""";

  private final Consumer<String> lines;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Map<String, Integer> percents = new HashMap<>();
  private final long start = System.nanoTime();

  private LoadProgress(Consumer<String> lines) {
    this.lines = lines;
  }

  /** The lines come from another thread, and none after {@link #close}. */
  public static LoadProgress watch(Connector connector, Consumer<String> lines) {
    return watch(connector, lines, client -> List.of());
  }

  public static LoadProgress watch(Connector connector, Consumer<String> lines, Reading more) {
    LoadProgress progress = new LoadProgress(lines);
    Thread thread = new Thread(() -> progress.poll(connector, more), "load progress");
    thread.setDaemon(true);
    thread.start();
    return progress;
  }

  @Override
  public synchronized void close() {
    closed.countDown();
  }

  private void poll(Connector connector, Reading more) {
    try {
      if (pause(Duration.ZERO)) {
        try (Connection connection = connector.connect()) {
          Stopwatch reading;
          do {
            reading = Stopwatch.createStarted();
            more.news(new SqlClient(connection, warning -> {})).forEach(this::say);
            read(connection);
          } while (pause(reading.elapsed()));
        }
      }
    } catch (SQLException e) {
      say("The progress of a load cannot be shown: " + e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A load that was interrupted earlier stands still, and is not this statement's. */
  private void read(Connection connection) throws SQLException {
    if (!new SqlClient(connection, warning -> {})
        .holds(
            "EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = to_regclass('hindsight.periods') AND attname = 'load_percent')")) {
      return;
    }
    try (PreparedStatement query = connection.prepareStatement(LOADS)) {
      query.setDouble(1, (System.nanoTime() - start) / 1e6);
      ResultSet load = query.executeQuery();
      while (load.next()) {
        int percent = load.getInt(2);
        Integer before = percents.put(load.getString(1), percent);
        if (before == null ? load.getBoolean(3) : before != percent) {
          say("Loading the history of %s: %s%%".formatted(load.getString(1), percent));
        }
      }
    }
  }

  /** With many tracked tables a reading takes long, and must not slow down what it watches. */
  private boolean pause(Duration lastReading) throws InterruptedException {
    long millis = Math.max(PAUSE.toMillis(), lastReading.multipliedBy(10).toMillis());
    return !closed.await(Math.min(millis, LONGEST_PAUSE.toMillis()), TimeUnit.MILLISECONDS);
  }

  private synchronized void say(String line) {
    if (closed.getCount() > 0) {
      lines.accept(line);
    }
  }
}
