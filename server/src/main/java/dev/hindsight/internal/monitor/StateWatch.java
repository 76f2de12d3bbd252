package dev.hindsight.internal.monitor;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.client.TableStatus;
import dev.hindsight.internal.config.LoginUrl;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.monitor.StateMetrics.Reading;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads {@code hindsight.tables} for each scrape and once a minute, and logs what has changed.
 * Thread-safe.
 */
public final class StateWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StateWatch.class);

  private static final Duration PERIOD = Duration.ofMinutes(1);
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration BETWEEN_SIZES = Duration.ofHours(1);

  /**
   * Anybody may scrape, so after a reading the database is left alone for this many times as long.
   */
  private static final int REST = 4;

  private final LoginUrl url;
  private final ReentrantLock reading = new ReentrantLock();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "monitor");
            thread.setDaemon(true);
            return thread;
          });

  private volatile Optional<Reading> latest = Optional.empty();
  private volatile boolean everRead;

  // Guarded by the lock.
  private long restsUntil = System.nanoTime();
  private long sizeDueAt = System.nanoTime();
  private Map<String, String> troubles = Map.of();
  private String failure = "";

  @SuppressWarnings("FutureReturnValueIgnored") // A reading logs its own failure.
  public StateWatch(LoginUrl url, PrometheusRegistry registry) {
    this.url = url;
    registry.register(new StateMetrics(this::current));
    timer.scheduleWithFixedDelay(this::current, 0, PERIOD.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  /** Whoever comes during a reading gets the one before, if there is one. */
  private Optional<Reading> current() {
    if (!everRead) {
      reading.lock();
    } else if (!reading.tryLock()) {
      return latest;
    }
    try {
      long start = System.nanoTime();
      if (start - restsUntil >= 0) {
        latest = attempt();
        everRead = true;
        long end = System.nanoTime();
        restsUntil = end + REST * (end - start);
      }
      return latest;
    } finally {
      reading.unlock();
    }
  }

  private Optional<Reading> attempt() {
    try (Connection connection = url.connect()) {
      connection.setNetworkTimeout(Runnable::run, (int) PATIENCE.toMillis());
      SqlClient client = new SqlClient(connection, warning -> {});
      Reading now = new Reading(client.value("SELECT current_database()"), TableStatus.all(client));
      failure = "";
      logChanges(now);
      logSize(now);
      return Optional.of(now);
    } catch (SQLException | RuntimeException e) {
      String message = url.forLog(e.getMessage());
      if (!message.equals(failure) && !timer.isShutdown()) {
        LOG.warn(
            "The states of the tables in {} cannot be read: {}",
            url.forLog(url.toString()),
            message);
      }
      failure = message;
      return Optional.empty();
    }
  }

  private void logChanges(Reading now) {
    String database = LabelValues.text(now.database());
    Map<String, String> found = new HashMap<>();
    for (TableStatus table : now.tables()) {
      String name = HindsightException.printable(table.name().toString());
      if (!table.isRecording()) {
        String trouble =
            HindsightException.printable(
                "%s: %s. Remedy: %s"
                    .formatted(
                        table.state(), table.reason().orElse(""), table.remedy().orElse("none")));
        found.put(name, trouble);
        if (!trouble.equals(troubles.get(name))) {
          LOG.warn("{} in {} is in the state {}", name, database, trouble);
        }
      } else if (troubles.containsKey(name)) {
        LOG.info("{} in {} is recording again", name, database);
      }
    }
    troubles = found;
  }

  private void logSize(Reading now) {
    List<Long> sizes =
        now.tables().stream().flatMap(table -> table.historyBytes().stream()).toList();
    if (!sizes.isEmpty() && System.nanoTime() - sizeDueAt >= 0) {
      sizeDueAt = System.nanoTime() + BETWEEN_SIZES.toNanos();
      LOG.info(
          "The {} histories in {} take {} bytes",
          sizes.size(),
          LabelValues.text(now.database()),
          sizes.stream().mapToLong(Long::longValue).sum());
    }
  }
}
