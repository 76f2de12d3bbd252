package dev.hindsight.internal.pooler;

import com.google.common.base.Ascii;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A new connection's answer to {@link #QUERY}, which shows whether its login reached that backend.
 */
public record Probe(String pid, String asOf) {
  public static final String QUERY =
      "SELECT pg_catalog.pg_backend_pid() AS pid, COALESCE(pg_catalog.current_setting('"
          + DatabaseFacts.AS_OF
          + "', true), '') AS as_of";

  /** Stands for no answer. Unless the user has said otherwise it means a pooler, which is safe. */
  public static final Probe NONE = new Probe("", "");

  /** One word of {@code options}, where a backslash keeps a space in. */
  private static final Pattern WORD = Pattern.compile("(?s)(?:\\\\.|[^\\s\\\\])++");

  private static final Pattern AS_OF_OPTION =
      Pattern.compile("(?is)(?:--|-c)?hindsight\\.as[_-]of=(.*)");

  /** Asking costs a round trip, and behind a pooler a wait for a backend. */
  public static boolean isNeeded(PoolMode mode, String wantedAsOf) {
    return mode == PoolMode.AUTO || !wantedAsOf.isEmpty();
  }

  /**
   * Whether each transaction may get another backend. A pooler makes up the process id that it
   * gives at login, since it has to route cancel requests itself.
   */
  public boolean isPooled(PoolMode mode, int pidAtLogin) {
    return mode == PoolMode.AUTO
        ? !pid.equals(String.valueOf(pidAtLogin))
        : mode == PoolMode.TRANSACTION;
  }

  /** Refuses a login in the past that would read the present, now or on its next backend. */
  public void requireAsOf(String wanted, boolean pooled) throws HindsightException {
    if (!wanted.isEmpty() && (pooled || !wanted.equals(asOf))) {
      throw asOfRefused();
    }
  }

  public static HindsightException asOfRefused() {
    return Problem.NOT_SUPPORTED.because(
        "a connection through this pooler cannot start in the past",
        "Use SET LOCAL hindsight.as_of in each transaction, or connect to PostgreSQL itself.");
  }

  /** The {@code hindsight.as_of} that start-up parameters ask for; empty if they do not. */
  public static String wantedAsOf(Map<String, String> startup) {
    String wanted = "";
    for (Matcher words = WORD.matcher(startup.getOrDefault("options", "")); words.find(); ) {
      Matcher option = AS_OF_OPTION.matcher(words.group().replaceAll("(?s)\\\\(.)", "$1"));
      wanted = option.matches() ? option.group(1) : wanted;
    }
    // PostgreSQL applies a parameter of its own after the options.
    return startup.entrySet().stream()
        .filter(parameter -> Ascii.equalsIgnoreCase(parameter.getKey(), DatabaseFacts.AS_OF))
        .map(Map.Entry::getValue)
        .findAny()
        .orElse(wanted);
  }
}
