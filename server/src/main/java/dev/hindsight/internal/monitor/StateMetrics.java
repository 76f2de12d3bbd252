package dev.hindsight.internal.monitor;

import dev.hindsight.internal.client.TableStatus;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The gauges that show {@code hindsight.tables}. */
final class StateMetrics implements MultiCollector {
  /**
   * How many tables have series of their own: first those that are not recording, then the largest.
   */
  private static final int MOST_TABLES = 2000;

  /** One look at the view. */
  record Reading(String database, List<TableStatus> tables) {}

  private final Supplier<Optional<Reading>> readings;

  StateMetrics(Supplier<Optional<Reading>> readings) {
    this.readings = readings;
  }

  @Override
  public MetricSnapshots collect() {
    Optional<Reading> latest = readings.get();
    MetricSnapshots.Builder all =
        MetricSnapshots.builder()
            .metricSnapshot(
                gauge("hindsight_monitor_up", "Whether hindsight.tables could be read.")
                    .dataPoint(point(latest.isPresent() ? 1 : 0))
                    .build());
    latest.ifPresent(reading -> add(reading, all));
    return all.build();
  }

  private static void add(Reading reading, MetricSnapshots.Builder all) {
    String database = LabelValues.text(reading.database());
    GaugeSnapshot.Builder counts = gauge("hindsight_tables", "Tables in each state.");
    for (String state : TableStatus.STATES) {
      counts.dataPoint(point(count(reading, state), "database", database, "state", state));
    }
    all.metricSnapshot(counts.build());
    all.metricSnapshot(
        gauge("hindsight_repairs_due", "Tables that need a repair.")
            .dataPoint(point(count(reading, TableStatus.NEEDS_REPAIR), "database", database))
            .build());

    Map<String, TableStatus> tables = byLabel(reading.tables());
    GaugeSnapshot.Builder states =
        gauge("hindsight_table_state", "One, for the state that a table is in.");
    tables.forEach(
        (name, table) ->
            states.dataPoint(
                point(1, "database", database, "table", name, "state", table.state())));
    all.metricSnapshot(states.build());
    all.metricSnapshot(
        ofEach(
            gauge("hindsight_history_bytes", "The size of a history, with its indexes."),
            database,
            tables,
            TableStatus::historyBytes));
    all.metricSnapshot(
        ofEach(
            gauge("hindsight_history_versions", "An estimate of the versions in a history."),
            database,
            tables,
            TableStatus::versions));
    all.metricSnapshot(
        ofEach(
            gauge(
                "hindsight_last_snapshot_timestamp_seconds",
                "When SNAPSHOT last compared a table."),
            database,
            tables,
            table -> table.lastSnapshot().map(Instant::getEpochSecond)));
    all.metricSnapshot(
        ofEach(
            gauge(
                "hindsight_last_gap_timestamp_seconds",
                "When a table's changes were last recorded late or not at all, or its past was lost."),
            database,
            tables,
            table -> table.lastGap().map(Instant::getEpochSecond)));
  }

  /** Two names can give one label, which a metric must not have twice. */
  private static Map<String, TableStatus> byLabel(List<TableStatus> tables) {
    Map<String, TableStatus> labelled = new HashMap<>();
    tables.stream()
        .sorted(
            Comparator.comparing(TableStatus::isRecording)
                .thenComparingLong(table -> -table.historyBytes().orElse(0L)))
        .limit(MOST_TABLES)
        .forEach(table -> labelled.putIfAbsent(LabelValues.text(table.name().toString()), table));
    return labelled;
  }

  private static GaugeSnapshot ofEach(
      GaugeSnapshot.Builder gauge,
      String database,
      Map<String, TableStatus> tables,
      Function<TableStatus, Optional<Long>> value) {
    tables.forEach(
        (name, table) ->
            value
                .apply(table)
                .ifPresent(
                    number -> gauge.dataPoint(point(number, "database", database, "table", name))));
    return gauge.build();
  }

  private static long count(Reading reading, String state) {
    return reading.tables().stream().filter(table -> table.state().equals(state)).count();
  }

  private static GaugeSnapshot.Builder gauge(String name, String help) {
    return GaugeSnapshot.builder().name(name).help(help);
  }

  private static GaugeDataPointSnapshot point(long value, String... namesAndValues) {
    return GaugeDataPointSnapshot.builder()
        .labels(Labels.of(namesAndValues))
        .value((double) value)
        .build();
  }
}
