package dev.hindsight.internal.lexer;

/**
 * One token, at {@code [start, end)} of its text.
 *
 * @param value a name as PostgreSQL stores it, or the symbol itself; empty for constants, which
 *     {@link Constants} decodes on demand
 */
public record Token(Kind kind, int start, int end, String value) {
  /** The classes of token that PostgreSQL's scanner tells apart. */
  public enum Kind {
    /** A key word or an unquoted name. */
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    /** {@code $1}, or {@code ?} where that is a placeholder. */
    PARAMETER,
    OPERATOR,
    PUNCTUATION,
    /** Text that PostgreSQL rejects, such as a string that never ends. */
    INVALID,
    /** Stands after the last token, so that looking ahead needs no bounds check. */
    END
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** Whether this is the given symbol or unquoted word, written in lower case. */
  public boolean is(String symbol) {
    return kind != Kind.QUOTED_NAME && value.equals(symbol);
  }
}
