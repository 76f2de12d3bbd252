package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.model.ModelClient.Role;
import dev.hindsight.testing.Await;
import dev.hindsight.testing.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Clients on threads of their own, which run until it is closed. The seed fixes what each one
 * draws, but not how they interleave, so what they sent is left in {@code target/model}.
 */
final class Workload implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private record Running(Future<?> thread, AtomicInteger steps) {}

  private final long seed;
  private final Random seeds;
  private final Journal journal;
  private final List<Running> clients = new ArrayList<>();
  private final Queue<String> trace = new ConcurrentLinkedQueue<>();
  private final AtomicInteger lostConnections = new AtomicInteger();
  private Capture capture = Capture.PROXY;
  private volatile boolean faultsExpected;
  private volatile boolean stopped;

  Workload(long seed, Journal journal) {
    this.seed = seed;
    this.seeds = new Random(seed);
    this.journal = journal;
  }

  /** From now on, a client that loses its connection opens another. */
  Workload expectingFaults() {
    faultsExpected = true;
    return this;
  }

  /** Tells the clients that start from now on how the tables are tracked. */
  Workload with(Capture tables) {
    capture = tables;
    return this;
  }

  void start(Role role, String url) {
    String name = " client " + clients.size() + ": ";
    trace.add(Instant.now() + name + role + " on " + url);
    ModelClient client =
        new ModelClient(
            role,
            capture,
            seeds.nextLong(),
            journal,
            line -> trace.add(Instant.now() + name + line));
    AtomicInteger steps = new AtomicInteger();
    clients.add(new Running(Threads.inBackground(() -> run(client, url, steps)), steps));
  }

  /** Waits until every client has taken this many more steps. */
  void advance(int steps) throws Exception {
    List<Integer> goals = clients.stream().map(client -> client.steps().get() + steps).toList();
    for (int i = 0; i < clients.size(); i++) {
      Running client = clients.get(i);
      while (client.steps().get() < goals.get(i)) {
        int seen = client.steps().get();
        Await.until(
            "client " + i + " takes a step; errors so far: " + journal.errors(),
            () -> client.steps().get() > seen || client.thread().isDone());
        if (client.thread().isDone()) {
          client.thread().get();
        }
      }
    }
  }

  int lostConnections() {
    return lostConnections.get();
  }

  @Override
  public void close() throws IOException {
    stopped = true;
    try {
      for (Running client : clients) {
        assertThat(client.thread()).succeedsWithin(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      }
    } finally {
      Path folder = Files.createDirectories(Path.of("target", "model"));
      Files.write(folder.resolve("seed-" + seed + ".log"), trace);
    }
  }

  private Void run(ModelClient client, String url, AtomicInteger steps) {
    while (!stopped) {
      try (Connection connection = DriverManager.getConnection(url, "postgres", "")) {
        while (!stopped) {
          client.step(connection);
          steps.incrementAndGet();
        }
      } catch (SQLException e) {
        if (faultsExpected && isConnectionLost(e)) {
          lostConnections.incrementAndGet();
        } else {
          // Going on lets the audit show what the error did to the history.
          journal
              .errors()
              .add(Instant.now() + " " + url + " " + e.getSQLState() + " " + e.getMessage());
        }
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }
    return null;
  }

  /** The classes of SQLSTATE by which a pool knows to drop a connection. */
  static boolean isConnectionLost(SQLException e) {
    return String.valueOf(e.getSQLState()).matches("08...|57P0.");
  }
}
