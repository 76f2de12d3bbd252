package dev.hindsight.internal.lexer;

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

  /** A dollar-quoted constant, with a tag that the text does not hold. */
  public static String body(String text) {
    String tag = "$body$";
    for (int i = 1; (text + "$").contains(tag); i++) {
      tag = "$body" + i + "$";
    }
    return tag + text + tag;
  }
}
