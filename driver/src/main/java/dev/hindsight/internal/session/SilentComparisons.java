package dev.hindsight.internal.session;

import dev.hindsight.internal.activity.Activity;
import dev.hindsight.internal.catalog.Row;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Tells a server of the whole comparisons that no warning names. */
final class SilentComparisons {
  private static final String NAMES =
      "SELECT id, source_name FROM hindsight.tracking WHERE id = ANY (?::int[]) AND ended_at IS NULL";

  private SilentComparisons() {}

  /**
   * @param causes by tracking id
   */
  static void report(Backend backend, Map<Integer, String> causes) throws SQLException {
    Activity activity = backend.activity();
    if (causes.isEmpty() || activity.equals(Activity.NONE)) {
      return;
    }
    for (Row table : backend.withoutBegin().query(NAMES, List.copyOf(causes.keySet()))) {
      activity.comparedWhole(
          table.text("source_name"), causes.getOrDefault(table.integer("id"), ""));
    }
  }
}
