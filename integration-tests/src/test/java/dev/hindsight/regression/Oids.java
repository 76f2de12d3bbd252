package dev.hindsight.regression;

import java.util.regex.Pattern;

/**
 * The clusters give out oids from a range in which the tests have no number of their own. So an oid
 * can be told from a count, also inside a name or a message.
 */
public final class Oids {
  static final long FIRST = 1_873_000_000L;

  private static final Pattern ANY = Pattern.compile("(?<![\\d.])1873\\d{6}(?!\\d)");

  private Oids() {}

  /** Prints the first oid, for pg_resetwal. */
  public static void main(String[] arguments) {
    System.out.println(FIRST);
  }

  static String masked(String text) {
    return text.contains("1873") ? ANY.matcher(text).replaceAll("<oid>") : text;
  }
}
