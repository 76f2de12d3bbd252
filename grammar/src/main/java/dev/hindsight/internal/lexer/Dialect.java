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

  /** SQL that PostgreSQL printed, with its operators safe from being taken for placeholders. */
  public String adopt(String sql) {
    if (!placeholders || sql.indexOf('?') < 0) {
      return sql;
    }
    StringBuilder adopted = new StringBuilder();
    int copied = 0;
    for (Token token : Lexer.tokenize(sql, new Dialect(standardStrings, false))) {
      if (token.kind() == Token.Kind.OPERATOR) {
        adopted.append(sql, copied, token.start()).append(token.value().replace("?", "??"));
        copied = token.end();
      }
    }
    return adopted.append(sql, copied, sql.length()).toString();
  }
}
