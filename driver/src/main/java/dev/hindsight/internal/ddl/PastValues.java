package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Since when the history holds each column's values, while a tracking is made again. RESTORE must
 * not take the NULLs from before that for values.
 *
 * <p>It is 0 for a column that was always there, and otherwise the id under which it came. The id
 * is negative once the versions before it have been filled.
 */
final class PastValues {
  private final int id;
  private final Map<String, Integer> since;
  private final int otherwise;
  private final Set<String> lost = new HashSet<>();
  private final Set<String> excluded = new HashSet<>();

  PastValues(int id, Map<String, Integer> before, Map<String, String> renamed) {
    this.id = id;
    this.since = new HashMap<>(before);
    this.otherwise = before.isEmpty() ? 0 : id;
    since.keySet().removeAll(renamed.keySet());
    renamed.forEach((old, name) -> since.put(name, before.getOrDefault(old, id)));
  }

  /** The statement that gives a column its past. */
  static String fillCommand(Name table, String column, String expression) {
    return "FILL HISTORY OF %s SET %s = %s".formatted(table, Quote.identifier(column), expression);
  }

  int since(String column) {
    return since.getOrDefault(column, otherwise);
  }

  /** Some of its past values are missing, or may not be what it means now. */
  void lose(String column) {
    restart(column);
    lost.add(column);
  }

  /** It counts as a column that has just been added. */
  void restart(String column) {
    since.put(column, id);
  }

  /** It has no values to convert another column's past by, and none for RESTORE to miss. */
  void exclude(String column) {
    restart(column);
    excluded.add(column);
  }

  boolean isExcluded(Column column) {
    return excluded.contains(column.name());
  }

  boolean isLost(String column) {
    return lost.contains(column);
  }

  /** It has its past values from a column that had them since then. */
  void derive(String column, int originSince) {
    since.put(column, originSince);
  }

  /** It has just been filled from a column that had values since then. */
  void copy(String column, int originSince) {
    since.put(column, originSince > 0 ? originSince : -id);
  }

  void fill(String column) {
    since.put(column, -Math.abs(since(column)));
  }

  List<Integer> of(List<Column> columns) {
    return columns.stream().map(column -> isExcluded(column) ? 0 : since(column.name())).toList();
  }
}
