package dev.hindsight.internal.lexer;

import com.google.common.base.Ascii;
import java.nio.charset.Charset;

/**
 * How a database turns what is written into a name. It cuts names by the bytes of its own encoding.
 * If that has one byte for each character, its locale also folds letters beyond ASCII.
 *
 * @param encoding its server_encoding
 * @param upper the letters beyond ASCII that it folds
 * @param lower what each of them becomes
 */
public record NameRules(String encoding, String upper, String lower) {
  public static final NameRules UTF8 = of("UTF8");

  /** Without the letters, which only the database can tell. */
  public static NameRules of(String encoding) {
    return new NameRules(encoding, "", "");
  }

  /** Whether the database's locale may fold letters beyond ASCII. */
  public boolean isSingleByte() {
    return !isUtf8() && !encoding.startsWith("EUC_") && !encoding.equals("MULE_INTERNAL");
  }

  /** As much of the name as PostgreSQL keeps. */
  public String truncate(String name) {
    int bytes = 0;
    for (int i = 0; i < name.length(); i += Character.charCount(name.codePointAt(i))) {
      int c = name.codePointAt(i);
      bytes += c < 0x80 ? 1 : width(c);
      if (bytes > Name.MAX_BYTES) {
        return name.substring(0, i);
      }
    }
    return name;
  }

  /** Appends an ASCII suffix, shortening the stem rather than the suffix if that is too long. */
  public String withSuffix(String stem, String suffix) {
    return truncate(suffix + stem).substring(suffix.length()) + suffix;
  }

  /** The name that a word without quotes stands for. */
  String fold(String word) {
    String name = truncate(Ascii.toLowerCase(word));
    for (int i = 0; i < upper.length(); i++) {
      name = name.replace(upper.charAt(i), lower.charAt(i));
    }
    return name;
  }

  /** An SQL_ASCII database keeps the bytes that it is sent. */
  private boolean isUtf8() {
    return encoding.equals("UTF8") || encoding.equals("SQL_ASCII");
  }

  private int width(int c) {
    if (isUtf8()) {
      return c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
    }
    if (isSingleByte()) {
      return 1;
    }
    // Two of the other encodings take more bytes for their rarer characters.
    String charset = encoding.equals("EUC_TW") ? "x-EUC-TW" : encoding;
    return Charset.isSupported(charset)
        ? Math.max(2, Character.toString(c).getBytes(Charset.forName(charset)).length)
        : 2;
  }
}
