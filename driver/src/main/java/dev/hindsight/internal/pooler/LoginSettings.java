package dev.hindsight.internal.pooler;

import com.google.common.base.Ascii;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.StrictMode;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Hindsight's settings that a login can ask for, and that a pooler may drop. Each is empty if it is
 * not set.
 */
public record LoginSettings(String asOf, String strict) {
  public static final LoginSettings NONE = new LoginSettings("", "");

  /** One word of {@code options}, where a backslash keeps a space in. */
  private static final Pattern WORD = Pattern.compile("(?s)(?:\\\\.|[^\\s\\\\])++");

  private static final Pattern OPTION = Pattern.compile("(?s)(?:--|-c)?([^=]*)=(.*)");

  /** Those that start-up parameters ask for. */
  public static LoginSettings of(Map<String, String> startup) {
    return new LoginSettings(
        wanted(startup, DatabaseFacts.AS_OF), wanted(startup, StrictMode.SETTING));
  }

  /** For a pooler that does not pass them on. */
  public HindsightException refusal() {
    return asOf.isEmpty()
        ? Problem.NOT_SUPPORTED.because(
            "a connection through this pooler cannot start with hindsight.strict in its options",
            "Set it for the role or the database, or use SET LOCAL hindsight.strict in each transaction.")
        : Problem.NOT_SUPPORTED.because(
            "a connection through this pooler cannot start in the past",
            "Use SET LOCAL hindsight.as_of in each transaction, or connect to PostgreSQL itself.");
  }

  private static String wanted(Map<String, String> startup, String setting) {
    String wanted = "";
    for (Matcher words = WORD.matcher(startup.getOrDefault("options", "")); words.find(); ) {
      Matcher option = OPTION.matcher(words.group().replaceAll("(?s)\\\\(.)", "$1"));
      if (option.matches() && Ascii.equalsIgnoreCase(option.group(1).replace('-', '_'), setting)) {
        wanted = option.group(2);
      }
    }
    // PostgreSQL applies a parameter of its own after the options.
    return startup.entrySet().stream()
        .filter(parameter -> Ascii.equalsIgnoreCase(parameter.getKey(), setting))
        .map(Map.Entry::getValue)
        .findAny()
        .orElse(wanted);
  }
}
