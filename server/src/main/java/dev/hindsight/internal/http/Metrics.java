package dev.hindsight.internal.http;

import dev.hindsight.internal.http.pool.Pools;
import dev.hindsight.internal.http.session.ClientSessions;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What /metrics shows: the server's own figures, none of whose labels holds a client's text, and
 * whatever else is in the registry. Thread-safe.
 */
final class Metrics {
  static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private final PrometheusRegistry registry;

  private final Histogram requests =
      Histogram.builder()
          .name("hindsight_request_seconds")
          .help("Time to answer a request.")
          .labelNames("client")
          .classicOnly()
          .classicUpperBounds(0.001, 0.01, 0.1, 1, 10, 60)
          .withoutExemplars()
          .build();

  private final Counter errors =
      Counter.builder()
          .name("hindsight_errors_total")
          .help("Requests that failed, by the class of their SQLSTATE.")
          .labelNames("class")
          .withoutExemplars()
          .build();

  Metrics(
      PrometheusRegistry registry,
      ClientSessions sessions,
      Pools pools,
      LongSupplier protocolClients) {
    this.registry = registry;
    registry.register(requests);
    registry.register(errors);
    gauge("hindsight_connections", "Clients that are logged in.", sessions::count);
    gauge("hindsight_protocol_connections", "Clients of the protocol port.", protocolClients);
    gauge("hindsight_pools", "Pools of backends.", () -> pools.usage().pools());
    gauge("hindsight_backends_active", "Backends lent to clients.", () -> pools.usage().active());
    gauge("hindsight_backends_idle", "Backends waiting in pools.", () -> pools.usage().idle());
    gauge(
        "hindsight_spool_bytes", "Rows waiting on disk for their clients.", sessions::spooledBytes);
    Runtime jvm = Runtime.getRuntime();
    gauge("hindsight_heap_used_bytes", "Heap in use.", () -> jvm.totalMemory() - jvm.freeMemory());
  }

  void request(String client, long startNanos) {
    requests.labelValues(client).observe((System.nanoTime() - startNanos) / 1e9);
  }

  void error(@Nullable String state) {
    errors.labelValues(state == null || state.length() < 2 ? "XX" : state.substring(0, 2)).inc();
  }

  byte[] text() throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, registry.scrape());
    return text.toByteArray();
  }

  private void gauge(String name, String help, LongSupplier value) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .callback(gauge -> gauge.call((double) value.getAsLong()))
        .register(registry);
  }
}
