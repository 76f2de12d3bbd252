package dev.hindsight.internal.lexer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decodes string constants to the value that PostgreSQL gives them. */
public final class Constants {
  private static final Pattern ESCAPE =
      Pattern.compile(
          "\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})"
              + "|((?:u\\p{XDigit}{4}|U\\p{XDigit}{8})(?:\\\\u[dD][c-fC-F]\\p{XDigit}{2})?)|(.))",
          Pattern.DOTALL);

  private Constants() {}

  /** The value of a string token's text; none for a bit string or a faulty escape. */
  public static Optional<String> decode(String source, Dialect dialect) {
    if (source.charAt(0) == '$') {
      int tag = source.indexOf('$', 1) + 1;
      return Optional.of(source.substring(tag, source.length() - tag));
    }
    char prefix = (char) (source.charAt(0) | 0x20);
    if (prefix == 'b' || prefix == 'x') {
      return Optional.empty();
    }
    boolean escapes = prefix == 'e' || (prefix != 'u' && !dialect.standardStrings());
    StringBuilder body = new StringBuilder();
    int end = copyBody(source, escapes, body);
    String value = body.toString();
    if (prefix == 'u') {
      value = unescapeUnicode(value, escapeCharacter(source.substring(end), dialect));
    } else if (escapes) {
      value = unescapeBackslashes(value);
    }
    return Optional.ofNullable(value).filter(text -> text.indexOf('\0') < 0);
  }

  /** The character that a UESCAPE clause names, or the backslash if the clause is empty. */
  static char escapeCharacter(String clause, Dialect dialect) {
    return Tokens.of(clause, dialect)
        .string(1)
        .filter(value -> value.length() == 1)
        .map(value -> value.charAt(0))
        .orElse('\\');
  }

  /** Copies what stands between the quotes, joining continued lines, and returns where it ends. */
  private static int copyBody(String source, boolean escapes, StringBuilder body) {
    for (int i = source.indexOf('\'') + 1; ; i++) {
      char c = source.charAt(i);
      if (c == '\\' && escapes) {
        body.append(c).append(source.charAt(++i));
      } else if (c != '\'') {
        body.append(c);
      } else if (source.startsWith("''", i)) {
        body.append(source.charAt(++i));
      } else {
        int resumed = Lexer.continuation(source, i + 1);
        if (resumed < 0) {
          return i + 1;
        }
        i = resumed;
      }
    }
  }

  /** Octal and hexadecimal escapes are bytes, so the value is put together as UTF-8. */
  private static @Nullable String unescapeBackslashes(String body) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Matcher escape = ESCAPE.matcher(body);
    int copied = 0;
    while (escape.find()) {
      bytes.writeBytes(body.substring(copied, escape.start()).getBytes(UTF_8));
      copied = escape.end();
      if (escape.group(1) != null) {
        bytes.write(Integer.parseInt(escape.group(1), 8));
      } else if (escape.group(2) != null) {
        bytes.write(Integer.parseInt(escape.group(2), 16));
      } else {
        String character =
            escape.group(3) == null
                ? control(escape.group(4))
                : unescapeUnicode(escape.group().replace("U00", "+").replace("u", ""), '\\');
        if (character == null) {
          return null;
        }
        bytes.writeBytes(character.getBytes(UTF_8));
      }
    }
    bytes.writeBytes(body.substring(copied).getBytes(UTF_8));
    return bytes.toString(UTF_8);
  }

  private static @Nullable String control(String letter) {
    int index = "bfnrt".indexOf(letter);
    if (index >= 0) {
      return "\b\f\n\r\t".substring(index, index + 1);
    }
    return letter.equalsIgnoreCase("u") ? null : letter;
  }

  static @Nullable String unescapeUnicode(String body, char escape) {
    StringBuilder value = new StringBuilder();
    for (int i = 0; i < body.length(); i++) {
      char c = body.charAt(i);
      if (c != escape) {
        value.append(c);
      } else if (body.startsWith(String.valueOf(escape), i + 1)) {
        value.append(body.charAt(++i));
      } else {
        int from = body.startsWith("+", i + 1) ? i + 2 : i + 1;
        int to = from + (from == i + 2 ? 6 : 4);
        String digits = to > body.length() ? "" : body.substring(from, to);
        if (!digits.matches("\\p{XDigit}+")
            || !Character.isValidCodePoint(Integer.parseInt(digits, 16))) {
          return null;
        }
        value.appendCodePoint(Integer.parseInt(digits, 16));
        i = to - 1;
      }
    }
    return value.toString();
  }
}
