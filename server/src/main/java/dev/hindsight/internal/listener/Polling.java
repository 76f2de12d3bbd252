package dev.hindsight.internal.listener;

import io.netty.channel.SelectStrategy;
import io.netty.util.IntSupplier;

/**
 * Has an event loop look at its sockets for a moment before it sleeps. A short query is answered in
 * about the time that it takes to fall asleep and be woken. Each look in vain makes the next rarer,
 * so slow queries and idle clients cost next to nothing.
 */
final class Polling implements SelectStrategy {
  private static final long PATIENCE_NANOS = Long.getLong("spin", 100_000);
  private static final int MOST_SKIPPED = 256;

  private int backOff;
  private int toSkip;

  @Override
  @SuppressWarnings("ThreadPriorityCheck") // It must give way to the backend that it waits for.
  public int calculateStrategy(IntSupplier readySockets, boolean hasTasks) throws Exception {
    if (hasTasks) {
      return readySockets.get();
    }
    if (toSkip > 0 || PATIENCE_NANOS == 0) {
      toSkip--;
      return SELECT;
    }
    long start = System.nanoTime();
    do {
      int ready = readySockets.get();
      if (ready > 0) {
        backOff /= 2;
        return ready;
      }
      Thread.yield();
    } while (System.nanoTime() - start < PATIENCE_NANOS);
    backOff = Math.min(2 * backOff + 1, MOST_SKIPPED);
    toSkip = backOff;
    return SELECT;
  }
}
