package dev.hindsight.internal.pgwire.session;

import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One client's latest queries, without their whole numbers. A client of the simple protocol sends
 * the same text again and again with other numbers in it, which change nothing that Hindsight looks
 * at.
 */
final class RecentQueries {
  private static final int KEPT = 8;
  private static final int LONGEST = 1000;

  /** Its parts are the text before, between and after the numbers. */
  private record Pattern(Outline outline, List<String> parts) {
    boolean matches(String text) {
      int at = 0;
      for (int i = 0; i < parts.size(); i++) {
        int after = i == 0 ? 0 : endOfDigits(text, at);
        if ((i > 0 && after == at) || !text.startsWith(parts.get(i), after)) {
          return false;
        }
        at = after + parts.get(i).length();
      }
      return at == text.length();
    }
  }

  private final Deque<Pattern> latest = new ArrayDeque<>();

  /** The outline of a query with the same tokens. A plan of it holds only if it changes nothing. */
  @Nullable Outline like(String text, Dialect dialect) {
    for (Pattern pattern : latest) {
      if (pattern.matches(text) && pattern.outline().tokens().dialect().equals(dialect)) {
        return pattern.outline();
      }
    }
    return null;
  }

  /** The statement must be all of its text. */
  void add(Outline outline) {
    Tokens tokens = outline.tokens();
    String text = tokens.source();
    if (outline.kind() != StatementKind.ROWS
        || outline.tag() != CommandTag.SELECT
        || outline.hasOwnSyntax()
        || text.length() > LONGEST) {
      return;
    }
    List<String> parts = new ArrayList<>();
    int from = 0;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (token.kind() == Token.Kind.NUMBER && standsAlone(text, token)) {
        parts.add(text.substring(from, token.start()));
        from = token.end();
      }
    }
    parts.add(text.substring(from));
    if (latest.size() == KEPT) {
      latest.removeLast();
    }
    latest.addFirst(new Pattern(outline, List.copyOf(parts)));
  }

  /** Other digits in its place then make one token too, and cannot start 0x1F, say. */
  private static boolean standsAlone(String text, Token number) {
    return endOfDigits(text, number.start()) == number.end()
        && (number.end() == text.length() || " \t\r\n,);".indexOf(text.charAt(number.end())) >= 0);
  }

  private static int endOfDigits(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }
}
