package dev.hindsight.internal.lexer;

import java.util.ArrayList;
import java.util.List;

/** Splits a text at the semicolons that end statements. */
public final class Statements {
  private Statements() {}

  /**
   * The statements in order. Each keeps the space and comments around it, because error positions
   * count them. As in pgjdbc, a comment alone is a statement and white space alone is none.
   */
  public static List<Tokens> split(String text, Dialect dialect) {
    List<Token> all = Lexer.tokenize(text, dialect);
    List<Tokens> statements = new ArrayList<>();
    int first = 0;
    int start = 0;
    int parentheses = 0;
    int blocks = 0;
    for (int i = 0; i <= all.size(); i++) {
      if (i == all.size() || (all.get(i).is(";") && parentheses == 0 && blocks == 0)) {
        int end = i == all.size() ? text.length() : all.get(i).start();
        if (i > first || !text.substring(start, end).isBlank()) {
          statements.add(new Tokens(text, dialect, start, end, all.subList(first, i)));
        }
        first = i + 1;
        start = end + 1;
      } else if (all.get(i).is("(")) {
        parentheses++;
      } else if (all.get(i).is(")")) {
        parentheses--;
      } else if (i > first && parentheses == 0 && all.get(first).is("create")) {
        blocks += blockChange(all.get(i - 1), all.get(i), blocks);
      }
    }
    return statements;
  }

  /** A routine's BEGIN ATOMIC body holds semicolons, and ends at the END that follows one. */
  private static int blockChange(Token previous, Token token, int blocks) {
    if (blocks == 0) {
      return previous.is("begin") && token.is("atomic") ? 1 : 0;
    }
    return token.is("end") && (previous.is(";") || previous.is("atomic")) ? -1 : 0;
  }
}
