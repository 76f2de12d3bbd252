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
    for (int i = 0; i < all.size(); i++) {
      Token token = all.get(i);
      if (token.kind() != Token.Kind.PUNCTUATION) {
        if (i > first && parentheses == 0 && all.get(first).is("create")) {
          blocks += blockChange(all.get(i - 1), token, blocks);
        }
      } else if (token.is("(")) {
        parentheses++;
      } else if (token.is(")")) {
        parentheses--;
      } else if (token.is(";") && parentheses == 0 && blocks == 0) {
        add(new Tokens(text, dialect, start, token.start(), all.subList(first, i)), statements);
        first = i + 1;
        start = token.end();
      }
    }
    add(
        new Tokens(text, dialect, start, text.length(), all.subList(first, all.size())),
        statements);
    return statements;
  }

  private static void add(Tokens statement, List<Tokens> statements) {
    if (statement.size() > 0
        || !statement.source().substring(statement.start(), statement.end()).isBlank()) {
      statements.add(statement);
    }
  }

  /** A routine's BEGIN ATOMIC body holds semicolons, and ends at the END that follows one. */
  private static int blockChange(Token previous, Token token, int blocks) {
    if (blocks == 0) {
      return previous.is("begin") && token.is("atomic") ? 1 : 0;
    }
    return token.is("end") && (previous.is(";") || previous.is("atomic")) ? -1 : 0;
  }
}
