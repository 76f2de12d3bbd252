package dev.hindsight.internal.recorder;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.StoredNames;
import java.util.SortedMap;
import java.util.StringJoiner;

/**
 * What {@code hindsight.record_commit} does, as two statements, for a database that lacks that
 * function: one of format 1, or of format 2 before its first revision.
 */
final class FormatOneCommit {
  private static final String STATEMENTS =
      StoredNames.FORMAT_ONE.apply(
          "SELECT ${lock_keys}; SELECT ${write_versions} FROM (SELECT pg_catalog.clock_timestamp() FROM ("
              + "SELECT count(hindsight.lock_commit_in_progress(source))"
              + " FROM (SELECT source FROM hindsight.tracking WHERE id IN (${ids}) LIMIT ${tables}) AS recorded"
              + ") AS told) AS clock (instant)");

  private FormatOneCommit() {}

  static String statements(SortedMap<Integer, Boolean> tables) {
    return new Template()
        .with("lock_keys", calls(tables, "NULL, true"))
        .with("write_versions", calls(tables, "instant"))
        .with("ids", tables.keySet().stream().map(String::valueOf).collect(joining(", ")))
        .with("tables", tables.size())
        .fill(STATEMENTS);
  }

  private static String calls(SortedMap<Integer, Boolean> tables, String arguments) {
    StringJoiner calls = new StringJoiner(", ");
    tables.forEach((id, whole) -> calls.add(RecorderCalls.call(id, whole + ", " + arguments)));
    return calls.toString();
  }
}
