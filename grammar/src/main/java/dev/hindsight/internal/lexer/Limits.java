package dev.hindsight.internal.lexer;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;

/** How much SQL one request may send. Within these, reading it takes time linear in its length. */
public final class Limits {
  public static final int MAX_CHARACTERS = 1 << 28;

  /** Tokens take the memory. A text of 16 MB cannot have more. */
  public static final int MAX_TOKENS = 1 << 24;

  /** Of queries and joins inside each other. Parentheses in expressions do not count. */
  public static final int MAX_NESTING = 400;

  /** Of tables with FOR SYSTEM_TIME in one FROM clause, each of which is held against its names. */
  public static final int MAX_TEMPORAL_TABLES = 1_000;

  private Limits() {}

  /** Refuses a text that is too large, without keeping any of its tokens. */
  public static void check(String text, Dialect dialect) throws HindsightException {
    if (text.length() > MAX_CHARACTERS) {
      throw tooLarge(MAX_CHARACTERS + " characters");
    }
    if (text.length() > MAX_TOKENS && Lexer.hasMoreTokensThan(MAX_TOKENS, text, dialect)) {
      throw tooLarge(MAX_TOKENS + " tokens");
    }
  }

  private static HindsightException tooLarge(String limit) {
    return Problem.TOO_LARGE.because(
        "the SQL text has more than " + limit,
        "Send it in parts, or send its values as parameters, in a batch or with COPY.");
  }
}
