package dev.hindsight.internal.catalog;

import com.google.common.base.Ascii;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * The setting {@code hindsight.strict}, which makes an error of whatever would leave a history
 * incomplete or wrong. PostgreSQL holds it, and is asked only when there is something to refuse.
 * {@code schema/strict.sql} does the same for the recorder.
 */
public final class StrictMode {
  public static final String SETTING = "hindsight.strict";

  /** For a transaction of Hindsight's own, which records what it can and can lose nothing. */
  public static final String SUSPEND = "SET LOCAL " + SETTING + " = off";

  /** For a remedy, where the statement may well be meant. */
  public static final String OVERRIDE = "first run " + SUSPEND + " in the same transaction";

  static final String COLUMN = "COALESCE(current_setting('" + SETTING + "', true), '') AS strict";

  private StrictMode() {}

  /** Gives the client the warning, or throws the error that takes its place. */
  public static void warnOrRefuse(Database database, Warning warning) throws SQLException {
    if (warning.refusal().isPresent() && isOn(database)) {
      Warning.Refusal refusal = warning.refusal().get();
      throw Problem.REFUSED_BY_STRICT.because(
          refusal.cause() + ", and " + SETTING + " is on", refusal.remedy());
    }
    warning.text().ifPresent(database::warn);
  }

  /** Throws if the setting has a bad value. */
  public static boolean isOn(Database database) throws SQLException {
    String value = value(database);
    return !value.isEmpty() && parse(value);
  }

  /** Whether it is on, or has a bad value. */
  public static boolean mayBeOn(Database database) throws SQLException {
    return mayBeOn(value(database));
  }

  public static boolean mayBeOn(String value) {
    return !value.isEmpty() && meaning(value).orElse(true);
  }

  /** PostgreSQL takes any text for a setting that it does not know. */
  public static boolean parse(String value) throws HindsightException {
    return meaning(value)
        .orElseThrow(
            () ->
                Problem.INVALID_OPTION.because(
                    "\"%s\" is not a value for %s, which requires a Boolean value"
                        .formatted(value, SETTING),
                    "Give it on or off, in the place where it was set: the session, the connection's options, the role or the database."));
  }

  /** By PostgreSQL's rules for a Boolean, which take any start of a word that is unambiguous. */
  public static Optional<Boolean> meaning(String value) {
    String word = Ascii.toLowerCase(value.strip());
    if (word.isEmpty()) {
      return Optional.empty();
    }
    if ("true".startsWith(word) || "yes".startsWith(word) || List.of("on", "1").contains(word)) {
      return Optional.of(true);
    }
    return "false".startsWith(word)
            || "no".startsWith(word)
            || List.of("of", "off", "0").contains(word)
        ? Optional.of(false)
        : Optional.empty();
  }

  private static String value(Database database) throws SQLException {
    return database.query("SELECT " + COLUMN).get(0).text("strict");
  }
}
