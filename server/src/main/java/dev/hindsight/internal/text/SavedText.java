package dev.hindsight.internal.text;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.regex.Pattern;

/** Undoes what editors and web pages do to a file. Every line keeps its number. */
public final class SavedText {
  private static final Pattern LAYOUT = Pattern.compile("(?m)(?:^|(?<=[:,-]))[ \u00A0]++");
  private static final Pattern BLANK_LINE = Pattern.compile("(?m)^[ \t]++$");

  private SavedText() {}

  /**
   * The text, with no byte order mark and with line feeds alone. Bytes that are not UTF-8 are
   * harmless in a comment, so they are only marked, for {@link #isGarbled} to find in a value.
   */
  public static String decode(byte[] bytes) {
    return new String(bytes, charset(bytes))
        .replaceAll("(?m)^\uFEFF++", "")
        .replaceAll("\r\n?", "\n");
  }

  /** Only UTF-16's byte order mark starts with FE or FF. */
  public static Charset charset(byte[] bytes) {
    return bytes.length > 0 && (bytes[0] & 0xfe) == 0xfe ? UTF_16 : UTF_8;
  }

  public static boolean isGarbled(String value) {
    return value.indexOf('\uFFFD') >= 0;
  }

  /** YAML would take a no-break space as part of a key, and refuses a tab on a blank line. */
  public static String forYaml(String text) {
    String spaced = LAYOUT.matcher(text).replaceAll(run -> " ".repeat(run.group().length()));
    return BLANK_LINE.matcher(spaced).replaceAll("");
  }
}
