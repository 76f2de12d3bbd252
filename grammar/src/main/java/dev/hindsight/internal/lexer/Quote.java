package dev.hindsight.internal.lexer;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/** Turns text into SQL that can only ever mean that text. */
public final class Quote {
  private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_]*");

  private Quote() {}

  public static String identifier(String name) {
    if (PLAIN.matcher(name).matches() && !Keywords.needsQuotes(name)) {
      return name;
    }
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** A string constant that reads the same under either {@code standard_conforming_strings}. */
  public static String literal(String value) {
    String quoted = "'" + value.replace("'", "''") + "'";
    return value.indexOf('\\') < 0 ? quoted : " E" + quoted.replace("\\", "\\\\");
  }

  /** PostgreSQL's text for an array of these elements, none of which is NULL. */
  public static String array(List<?> elements) {
    return elements.stream()
        .map(element -> arrayElement(element.toString()))
        .collect(joining(",", "{", "}"));
  }

  public static String arrayElement(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  /** A dollar-quoted constant, with a tag that the text does not hold. */
  public static String body(String text) {
    String tag = "$body$";
    for (int i = 1; (text + "$").contains(tag); i++) {
      tag = "$body" + i + "$";
    }
    return tag + text + tag;
  }
}
