package dev.hindsight.internal.monitor;

import dev.hindsight.internal.activity.Activity;
import dev.hindsight.internal.error.HindsightException;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs what happens to tracked tables on the connections of both ports. Thread-safe. */
public final class ActivityMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(ActivityMetrics.class);

  private static final int MOST_SERIES = 2000;

  /** An application can cause the same line with every statement. */
  private static final Duration QUIET = Duration.ofMinutes(1);

  private final Tally comparisons;
  private final Tally repairsDue;
  private final Tally repairs;
  private final Counter snapshotRows;
  private final LabelValues snapshotLabels = new LabelValues(MOST_SERIES);

  public ActivityMetrics(PrometheusRegistry registry) {
    comparisons =
        new Tally(
            counter(
                registry,
                "hindsight_whole_comparisons_total",
                "Tables that were compared whole, other than by SNAPSHOT, ADD or SET.",
                "cause"));
    repairsDue =
        new Tally(
            counter(
                registry,
                "hindsight_repair_warnings_total",
                "Warnings to clients that a table needs a repair."));
    repairs =
        new Tally(counter(registry, "hindsight_repairs_total", "Repairs after direct changes."));
    snapshotRows =
        counter(
            registry,
            "hindsight_snapshot_rows_total",
            "Rows that SNAPSHOT found without a version.",
            "change");
  }

  /** For the connections to one database. */
  public Activity in(String database) {
    String place = LabelValues.text(database);
    return new Activity() {
      @Override
      public void comparedWhole(String table, String cause) {
        if (comparisons.count(database, table, cause)) {
          LOG.warn(
              "{} in {} was compared whole after {}",
              LabelValues.text(table),
              place,
              LabelValues.text(cause));
        }
      }

      @Override
      public void repairDue(String table, String warning) {
        if (repairsDue.count(database, table)) {
          LOG.warn("A repair is due in {}: {}", place, HindsightException.printable(warning));
        }
      }

      @Override
      public void repaired(String table) {
        if (repairs.count(database, table)) {
          LOG.info("{} in {} was repaired after a direct change", LabelValues.text(table), place);
        }
      }

      @Override
      public void snapshotFound(String table, long inserted, long changed, long deleted) {
        if (inserted + changed + deleted == 0) {
          return;
        }
        List<String> labels = snapshotLabels.of(database, table);
        Map.of("inserted", inserted, "changed", changed, "deleted", deleted)
            .forEach(
                (change, rows) ->
                    snapshotRows.labelValues(labels.get(0), labels.get(1), change).inc(rows));
        LOG.info(
            "SNAPSHOT of {} in {} found {} inserted, {} changed, {} deleted",
            LabelValues.text(table),
            place,
            inserted,
            changed,
            deleted);
      }
    };
  }

  private static Counter counter(
      PrometheusRegistry registry, String name, String help, String... more) {
    return Counter.builder()
        .name(name)
        .help(help)
        .labelNames(
            Stream.concat(Stream.of("database", "table"), Stream.of(more)).toArray(String[]::new))
        .withoutExemplars()
        .register(registry);
  }

  /** A counter, and when each of its series was last logged. */
  private static final class Tally {
    private final Counter counter;
    private final LabelValues labels = new LabelValues(MOST_SERIES);
    private final Map<List<String>, Long> loggedAt = new HashMap<>();

    Tally(Counter counter) {
      this.counter = counter;
    }

    /** Gives whether to log it too. */
    synchronized boolean count(String... values) {
      List<String> series = labels.of(values);
      counter.labelValues(series.toArray(String[]::new)).inc();
      long now = System.nanoTime();
      Long last = loggedAt.get(series);
      boolean logs = last == null || now - last > QUIET.toNanos();
      if (logs) {
        loggedAt.put(series, now);
      }
      return logs;
    }
  }
}
