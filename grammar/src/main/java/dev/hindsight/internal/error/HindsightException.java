package dev.hindsight.internal.error;

import java.sql.SQLException;

/** An error of Hindsight's own, worded like PostgreSQL's: a cause, and a hint with the remedy. */
public final class HindsightException extends SQLException {
  private static final long serialVersionUID = 1L;

  HindsightException(Problem problem, String cause, String remedy) {
    super("ERROR: " + printable(cause) + "\n  Hint: " + printable(remedy), problem.sqlState());
  }

  /** Messages quote users' names, which must not steer a terminal or forge a line of a log. */
  public static String printable(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      safe.append(Character.isISOControl(c) ? String.format("\\u%04x", (int) c) : c);
    }
    return safe.toString();
  }
}
