package dev.hindsight.internal.catalog;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One row of a query of Hindsight's own, in PostgreSQL's text form. A NULL has no entry.
 *
 * @param arrays the columns that are arrays, by their elements
 */
public record Row(Map<String, String> values, Map<String, List<String>> arrays) {
  public Optional<String> optional(String column) {
    return Optional.ofNullable(values.get(column));
  }

  public String text(String column) {
    return optional(column).orElseThrow(() -> new IllegalStateException(column + " is NULL"));
  }

  public int integer(String column) {
    return Integer.parseInt(text(column));
  }

  public boolean flag(String column) {
    return "t".equals(values.get(column)) || "true".equals(values.get(column));
  }

  /** The constants for which the column of the same name, in lower case, is true. */
  public <E extends Enum<E>> Set<E> flags(Class<E> type) {
    return EnumSet.allOf(type).stream()
        .filter(constant -> flag(Ascii.toLowerCase(constant.name())))
        .collect(Sets.toImmutableEnumSet());
  }

  public List<String> list(String column) {
    return arrays.getOrDefault(column, List.of());
  }
}
