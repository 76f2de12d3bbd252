package dev.hindsight.internal.recorder;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills {@code ${name}} in SQL text. Values are put in once and never scanned themselves. */
public final class Template {
  private static final Pattern SLOT = Pattern.compile("\\$\\{(\\w+)}");

  private final Map<String, String> values;

  public Template() {
    this(Map.of());
  }

  private Template(Map<String, String> values) {
    this.values = values;
  }

  /** The value must be SQL already: quoted, if it came from a user. */
  public Template with(String name, Object value) {
    Map<String, String> more = new HashMap<>(values);
    more.put(name, value.toString());
    return new Template(more);
  }

  public String fill(String text) {
    return SLOT.matcher(text).replaceAll(slot -> Matcher.quoteReplacement(get(slot.group(1))));
  }

  String get(String name) {
    String value = values.get(name);
    if (value == null) {
      throw new IllegalArgumentException("No value for the slot " + name);
    }
    return value;
  }

  /** Whether the slot is neither empty nor false. */
  boolean holds(String name) {
    return !get(name).isEmpty() && !get(name).equals("false");
  }
}
