package dev.hindsight.internal.activity;

/**
 * Hears what happens to tracked tables on one connection. A table's name has its schema. The calls
 * can come from any thread, and must not wait.
 */
public interface Activity {
  /** For a connection that no server watches. */
  Activity NONE = new Activity() {};

  default void comparedWhole(String table, String cause) {}

  /** A statement has met a table that needs a repair, and could not make it. */
  default void repairDue(String table, String warning) {}

  default void repaired(String table) {}

  /** SNAPSHOT has recorded this many rows that had no version. */
  default void snapshotFound(String table, long inserted, long changed, long deleted) {}
}
