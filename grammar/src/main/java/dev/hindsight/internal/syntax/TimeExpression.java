package dev.hindsight.internal.syntax;

import dev.hindsight.internal.lexer.Keywords;
import dev.hindsight.internal.lexer.Token.Kind;
import dev.hindsight.internal.lexer.Tokens;
import java.util.Set;

/**
 * Finds where a time expression ends, which nothing marks: an alias may follow it without AS. An
 * expression is operands joined by operators, and what stands in brackets is never looked into.
 */
final class TimeExpression {
  private static final Set<String> RESERVED_OPERANDS =
      Set.of(
          "array",
          "cast",
          "current_date",
          "current_time",
          "current_timestamp",
          "localtime",
          "localtimestamp",
          "null",
          "true",
          "false",
          "current_user",
          "session_user");
  private static final Set<String> INTERVAL_FIELDS =
      Set.of("year", "month", "day", "hour", "minute", "second");

  private final Tokens tokens;

  private TimeExpression(Tokens tokens) {
    this.tokens = tokens;
  }

  /** The index after the expression, or {@code start} if none starts there. */
  static int end(Tokens tokens, int start) {
    TimeExpression expression = new TimeExpression(tokens);
    int end = start;
    int i = start;
    while (true) {
      int from = expression.operators(i);
      int to = expression.operand(from);
      if (to == from) {
        // An operator with nothing after it is left in, for PostgreSQL to report.
        return end == start ? start : i;
      }
      end = expression.suffixes(to);
      i = tokens.is(end, "at", "time", "zone") ? end + 3 : expression.operators(end);
      if (i == end) {
        return end;
      }
    }
  }

  private int operators(int from) {
    int i = from;
    while (tokens.get(i).kind() == Kind.OPERATOR || tokens.is(i, "operator", "(")) {
      i = tokens.is(i, "operator") ? tokens.next(i + 1) : i + 1;
    }
    return i;
  }

  private int operand(int i) {
    return switch (tokens.get(i).kind()) {
      case STRING, NUMBER, PARAMETER -> i + 1;
      case PUNCTUATION -> tokens.is(i, "(") || tokens.is(i, "{") ? tokens.next(i) : i;
      case WORD, QUOTED_NAME -> named(i);
      case OPERATOR, INVALID, END -> i;
    };
  }

  /** A column, a call, a CASE or a constant with its type in front. */
  private int named(int i) {
    String word = tokens.word(i);
    if (word.equals("case")) {
      return endOfCase(i);
    }
    boolean call = tokens.is(i + 1, "(") && (word.equals("left") || word.equals("right"));
    if (Keywords.isReserved(word) && !RESERVED_OPERANDS.contains(word) && !call) {
      return i;
    }
    int type = typeName(i);
    if (tokens.get(type).kind() == Kind.STRING) {
      return word.equals("interval") ? intervalFields(type + 1) : type + 1;
    }
    return tokens.skipParentheses(tokens.endOfName(i));
  }

  private int endOfCase(int start) {
    int depth = 0;
    for (int i = start; i < tokens.size(); i = tokens.next(i)) {
      if (tokens.keyword(i).equals("case")) {
        depth++;
      } else if (tokens.keyword(i).equals("end") && --depth == 0) {
        return i + 1;
      }
    }
    return start;
  }

  private int suffixes(int from) {
    int i = from;
    while (true) {
      if (tokens.is(i, "::")) {
        int type = typeName(i + 1);
        i = tokens.is(i + 1, "interval") ? intervalFields(type) : type;
      } else if (tokens.is(i, "[")) {
        i = tokens.next(i);
      } else if (tokens.is(i, ".") || tokens.is(i, "collate")) {
        i = tokens.endOfName(i + 1);
      } else if (tokens.is(i, "at", "local")) {
        i += 2;
      } else {
        return i;
      }
    }
  }

  private int typeName(int start) {
    int i = tokens.endOfName(start);
    if (tokens.is(start, "double", "precision") || tokens.is(start + 1, "varying")) {
      i++;
    }
    i = tokens.skipParentheses(i);
    return tokens.skip(tokens.skip(i, "with", "time", "zone"), "without", "time", "zone");
  }

  /** {@code DAY TO SECOND} belongs to the interval, but not the TO of {@code FROM a TO b}. */
  private int intervalFields(int from) {
    if (!INTERVAL_FIELDS.contains(tokens.word(from))) {
      return from;
    }
    boolean range = tokens.is(from + 1, "to") && INTERVAL_FIELDS.contains(tokens.word(from + 2));
    int last = range ? from + 2 : from;
    return tokens.is(last, "second") ? tokens.skipParentheses(last + 1) : last + 1;
  }
}
