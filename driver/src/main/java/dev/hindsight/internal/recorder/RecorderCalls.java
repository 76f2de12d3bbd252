package dev.hindsight.internal.recorder;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.hindsight.internal.catalog.TrackedTable;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** The SQL with which a client calls a table's generated functions. */
public final class RecorderCalls {
  /** Readers of every table are told before the clock is read. */
  private static final String CLOCK =
      " FROM (SELECT pg_catalog.clock_timestamp() FROM ("
          + "SELECT count(hindsight.stamping(source)) FROM (SELECT source FROM hindsight.tracking WHERE id IN (%s) LIMIT %s) AS recorded"
          + ") AS told) AS clock (instant)";

  private RecorderCalls() {}

  /** The lists of keys that a transaction keeps for a table. */
  public enum KeyList {
    /** Keys of rows that were inserted, updated or deleted: one entry for each change. */
    WRITTEN,
    /** Keys that rows had before an update. Only those that are gone at the commit count. */
    SEEN,
    /** Keys of rows that a foreign key's action should reach, by a snapshot that may be too old. */
    GUESSED;

    String label() {
      return Ascii.toLowerCase(name());
    }
  }

  /** A condition that is always true, and stashes the key of a row whose columns have this SQL. */
  public static String capture(TrackedTable table, KeyList stash, UnaryOperator<String> column) {
    String key = table.keyColumns().stream().map(column).collect(joining(", "));
    return "hindsight.note_%s('%s', ROW(%s))".formatted(table.id(), stash.label(), key);
  }

  /**
   * A condition that is true if it was last evaluated for a row of this table with the same key.
   */
  public static String repeats(TrackedTable table, UnaryOperator<String> column) {
    String key = table.keyColumns().stream().map(column).collect(joining(", "));
    return "hindsight.repeats(pg_catalog.record_send(ROW(%s, %s))::text)"
        .formatted(table.id(), key);
  }

  /** Makes the history copy its source's present grants and policies. */
  public static String share(int id) {
    return "SELECT hindsight.share_" + id + "()";
  }

  /** A table of each {@link Finding} and key where the table and its open versions disagree. */
  public static String drift(int id) {
    return "hindsight.drift_" + id + "()";
  }

  /** A table of each {@link Finding} and key where the history contradicts itself. */
  public static String damage(int id) {
    return "hindsight.damage_" + id + "()";
  }

  /** Takes an instant, and how many versions to remove at most. Gives how many it removed. */
  public static String purgeFunction(int id) {
    return "hindsight.purge_" + id;
  }

  /** Takes an array of {@link #keyType}, and whether it is a dry run. Gives a row for each key. */
  public static String eraseFunction(int id) {
    return "hindsight.erase_" + id;
  }

  /** Whether a function of this unqualified name may be one of those two. */
  public static boolean removesVersions(String function) {
    return function.startsWith("purge_") || function.startsWith("erase_");
  }

  public static String keyType(int id) {
    return "hindsight.key_" + id;
  }

  public static String recordFunction(int id) {
    return "hindsight.record_" + id;
  }

  /** Records one table by a whole comparison. */
  public static String compareWhole(int id) {
    return "SELECT " + recordFunction(id) + "(true) IS NULL";
  }

  /**
   * Records the tables at one instant. All their gates are taken first, in one order, because a
   * wait after the clock was read would put versions out of order.
   *
   * @param tables for each tracking id, whether to compare the table whole
   */
  public static String record(SortedMap<Integer, Boolean> tables) {
    if (tables.size() == 1) {
      return "SELECT " + calls(tables, "");
    }
    return "SELECT "
        + calls(tables, ", gates_only => true")
        + "; SELECT "
        + calls(tables, ", instant")
        + CLOCK.formatted(
            tables.keySet().stream().map(String::valueOf).collect(joining(", ")), tables.size());
  }

  /** A result of no fixed size would make pgjdbc split the round trip. */
  private static String calls(SortedMap<Integer, Boolean> tables, String arguments) {
    StringJoiner calls = new StringJoiner(", ");
    tables.forEach(
        (id, whole) -> calls.add(recordFunction(id) + "(" + whole + arguments + ") IS NULL"));
    return calls.toString();
  }
}
