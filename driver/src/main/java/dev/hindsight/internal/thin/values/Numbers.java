package dev.hindsight.internal.thin.values;

import dev.hindsight.internal.error.Problem;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;

/** Reads numbers and truth values from a cell's text. */
public final class Numbers {
  private static final Set<String> TRUE = Set.of("1", "t", "true", "y", "yes", "on");
  private static final Set<String> FALSE = Set.of("0", "f", "false", "n", "no", "off");

  private Numbers() {}

  public static boolean truth(String text) throws SQLException {
    String word = text.trim().toLowerCase(Locale.ROOT);
    if (!TRUE.contains(word) && !FALSE.contains(word)) {
      throw Problem.CANNOT_CAST.exception("\"" + text + "\" cannot be read as a boolean.");
    }
    return TRUE.contains(word);
  }

  /** Drops any fraction, and refuses what lies outside a signed integer of so many bits. */
  public static long whole(String text, int bits) throws SQLException {
    long value;
    try {
      value = Long.parseLong(text);
    } catch (NumberFormatException e) {
      BigDecimal number = decimal(text.trim());
      if (number.precision() - number.scale() > 19 || number.toBigInteger().bitLength() > 63) {
        throw unreadable(text, bits + "-bit integer");
      }
      value = number.longValue();
    }
    if (value >> (bits - 1) != value >> 63) {
      throw unreadable(text, bits + "-bit integer");
    }
    return value;
  }

  public static BigDecimal decimal(String text) throws SQLException {
    return parse(text, BigDecimal::new);
  }

  public static double toDouble(String text) throws SQLException {
    return parse(text, Double::valueOf);
  }

  public static float toFloat(String text) throws SQLException {
    return parse(text, Float::valueOf);
  }

  /** A numeric, whose three values that BigDecimal lacks become doubles. */
  static Number numeric(String text) throws SQLException {
    return text.equals("NaN") || text.endsWith("Infinity") ? Double.valueOf(text) : decimal(text);
  }

  private static <T> T parse(String text, Function<String, T> parser) throws SQLException {
    boolean money = text.startsWith("$") || text.startsWith("-$");
    try {
      return parser.apply(money ? text.replace("$", "").replace(",", "") : text.trim());
    } catch (NumberFormatException e) {
      throw unreadable(text, "number");
    }
  }

  private static SQLException unreadable(String text, String kind) {
    return Problem.NUMBER_OUT_OF_RANGE.exception(
        "\"" + text + "\" cannot be read as a " + kind + ".");
  }
}
