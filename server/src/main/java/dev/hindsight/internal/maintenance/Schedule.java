package dev.hindsight.internal.maintenance;

import dev.hindsight.internal.activity.Activity;
import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.config.LoginUrl;
import dev.hindsight.internal.inprocess.ServerAccess;
import dev.hindsight.internal.lexer.Name;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs SNAPSHOT at the start and then after each pause.
 *
 * <p>The server that gets an advisory lock keeps it, with its connection, between runs. A lock held
 * only during a run would keep servers from overlapping, but each would still scan every table once
 * a period. PostgreSQL frees the lock when that server goes, and another takes over.
 */
public final class Schedule implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Schedule.class);

  /** "hindsnap" in ASCII. */
  private static final long LOCK = 0x68696e64736e6170L;

  private static final int PATIENCE_SECONDS = 5;

  private final LoginUrl url;
  private final Function<String, Activity> activities;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread worker = new Thread(task, "snapshots");
            worker.setDaemon(true);
            return worker;
          });

  /** Holds the lock. Only the schedule's thread sets it. */
  private volatile @Nullable SqlClient leader;

  private boolean standingBy;

  @SuppressWarnings("FutureReturnValueIgnored") // A run logs its own failures.
  public Schedule(LoginUrl url, Duration pause, Function<String, Activity> activities) {
    this.activities = activities;
    this.url = url;
    thread.scheduleWithFixedDelay(this::run, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    thread.shutdown();
    SqlClient client = leader;
    if (client != null) {
      client.cancel();
    }
    try {
      if (thread.awaitTermination(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
        resign();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      SqlClient client = lead();
      if (client != null && !thread.isShutdown()) {
        SnapshotRun.run(client, SnapshotRun.tables(client, List.of()), false, new Log());
      }
    } catch (SQLException | RuntimeException e) {
      // An exception that escaped would end the schedule for good.
      if (!thread.isShutdown()) {
        LOG.warn(
            "The scheduled snapshot failed, and will be tried again: {}",
            url.forLog(e.getMessage()));
      }
      resign();
    }
  }

  private @Nullable SqlClient lead() throws SQLException {
    SqlClient client = leader;
    if (client != null && client.connection().isValid(PATIENCE_SECONDS)) {
      return client;
    }
    resign();
    Connection connection = url.connect();
    client = new SqlClient(connection, warning -> LOG.warn("Snapshot: {}", url.forLog(warning)));
    try {
      if (client.holds("pg_try_advisory_lock(" + LOCK + ")")) {
        leader = client;
        // A thin URL leads through a server, which hears of it there.
        if (connection.isWrapperFor(ServerAccess.class)) {
          connection
              .unwrap(ServerAccess.class)
              .reportTo(activities.apply(client.value("SELECT current_database()")));
        }
        LOG.info("This server takes the scheduled snapshots of {}", url.forLog(url.toString()));
      } else if (!standingBy) {
        LOG.info("Another server takes the scheduled snapshots of {}", url.forLog(url.toString()));
      }
    } finally {
      standingBy = leader == null;
      if (standingBy) {
        connection.close();
      }
    }
    return leader;
  }

  private void resign() {
    SqlClient client = leader;
    leader = null;
    try {
      if (client != null) {
        client.connection().close();
      }
    } catch (SQLException e) {
      LOG.warn("The schedule's connection did not close cleanly: {}", url.forLog(e.getMessage()));
    }
  }

  private final class Log implements SnapshotRun.Listener {
    @Override
    public void finished(Name table, SnapshotRun.Counts counts) {
      // The connection's activity counts and logs the rows.
    }

    @Override
    public void failed(Name table, SQLException failure) {
      LOG.warn(
          "The snapshot of {} failed, and will be tried again: {}",
          url.forLog(table.toString()),
          url.forLog(failure.getMessage()));
    }
  }
}
