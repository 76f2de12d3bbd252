package dev.hindsight.internal.monitor;

import dev.hindsight.internal.error.HindsightException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Keeps the label values of one metric, which are users' names, harmless and few. Thread-safe. */
final class LabelValues {
  /** Stands for every value once a metric has all the series that it may have. */
  static final String OTHER = "(other)";

  /** Room for a schema and a table in quotes. */
  private static final int LONGEST = 200;

  private final int most;
  private final Set<List<String>> known = new HashSet<>();

  LabelValues(int most) {
    this.most = most;
  }

  static String text(String value) {
    String text = HindsightException.printable(value);
    return text.codePointCount(0, text.length()) <= LONGEST
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST));
  }

  synchronized List<String> of(String... values) {
    List<String> labels = List.of(values).stream().map(LabelValues::text).toList();
    if (known.size() < most) {
      known.add(labels);
    }
    return known.contains(labels) ? labels : labels.stream().map(value -> OTHER).toList();
  }
}
