package dev.hindsight.internal.lexer;

/**
 * The two things outside a text that decide where its tokens end.
 *
 * @param standardStrings PostgreSQL's {@code standard_conforming_strings}
 * @param placeholders whether {@code ?} is a parameter and {@code ??} the operator character, as in
 *     a JDBC prepared statement
 */
public record Dialect(boolean standardStrings, boolean placeholders) {
  public static final Dialect POSTGRES = new Dialect(true, false);
}
