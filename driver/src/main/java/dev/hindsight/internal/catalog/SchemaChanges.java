package dev.hindsight.internal.catalog;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * When this process last committed a change of each database's schema, so that its other
 * connections need not wait for their facts to grow old. Times are {@link System#nanoTime}.
 * Databases of the same name on different servers share an entry, which costs only a needless
 * reload. Thread-safe.
 */
final class SchemaChanges {
  /** For a connection that has not learnt its database's name. No database has this one. */
  static final String ANY_DATABASE = "";

  private static final Map<String, Long> LATEST = new ConcurrentHashMap<>();

  private SchemaChanges() {}

  static void announce(String database) {
    long now = System.nanoTime();
    LATEST.merge(database, now, (a, b) -> a - b > 0 ? a : b);
    // Facts from before these changes have expired anyway.
    LATEST.values().removeIf(time -> now - time > Catalog.MAX_AGE.toNanos());
  }

  static boolean happenedSince(long time, String database) {
    return isAtOrAfter(database, time) || isAtOrAfter(ANY_DATABASE, time);
  }

  private static boolean isAtOrAfter(String database, long time) {
    Long latest = LATEST.get(database);
    return latest != null && latest - time >= 0;
  }
}
