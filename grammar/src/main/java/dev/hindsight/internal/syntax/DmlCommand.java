package dev.hindsight.internal.syntax;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * RESTORE TABLE, DELETE HISTORY or ERASE HISTORY. Unlike a {@link UtilityCommand} it holds
 * expressions and parameters, so it is rewritten to one statement that PostgreSQL runs.
 */
public record DmlCommand(
    Action action, Name table, Optional<Span> time, Optional<Span> condition, boolean dryRun) {
  private static final String USAGE =
      "Write RESTORE TABLE t TO SYSTEM_TIME x [WHERE ...] [DRY RUN],"
          + " DELETE HISTORY FROM t BEFORE SYSTEM_TIME x"
          + " or ERASE HISTORY FROM t WHERE ... [DRY RUN].";

  /** Which of the three it is. */
  public enum Action {
    RESTORE("RESTORE TABLE"),
    PURGE("DELETE HISTORY"),
    ERASE("ERASE HISTORY");

    private final String words;

    Action(String words) {
      this.words = words;
    }

    @Override
    public String toString() {
      return words;
    }
  }

  public static boolean recognizes(Tokens tokens) {
    return tokens.is(0, "restore") || tokens.is(0, "erase") || tokens.is(0, "delete", "history");
  }

  public static DmlCommand parse(Tokens tokens) throws HindsightException {
    Skeleton skeleton = new Skeleton(tokens);
    int nameStart = tokens.is(0, "restore") ? 2 : 3;
    Span name = new Span(nameStart, tokens.endOfName(nameStart));
    int end = endBeforeDryRun(tokens);
    Optional<Span> time = Optional.empty();
    Optional<Span> condition = Optional.empty();
    int i = 0;
    while (i < tokens.size()) {
      boolean isExpression = i > name.to() && i < end;
      if (name.contains(i) && tokens.get(i).isName()) {
        skeleton.name(i++);
      } else if (isExpression
          && i == name.to() + 2
          && tokens.is(i - 1, "system_time")
          && TimeExpression.end(tokens, i) > i) {
        skeleton.expression(i);
        time = Optional.of(new Span(i, TimeExpression.end(tokens, i)));
        i = time.get().to();
      } else if (isExpression && tokens.is(i - 1, "where")) {
        skeleton.expression(i);
        condition = Optional.of(new Span(i, end));
        i = end;
      } else {
        i = skeleton.symbol(i);
      }
    }
    Action action = skeleton.parse(parser -> parser.DmlStatement(skeleton::valueOf), USAGE);
    if (!tokens.isWellFormed()) {
      throw Problem.SYNTAX.because(
          "syntax error: a bracket, quote or comment in " + action + " has no partner", USAGE);
    }
    return new DmlCommand(action, tokens.name(name), time, condition, end < tokens.size());
  }

  static int endBeforeDryRun(Tokens tokens) {
    return tokens.size() - (tokens.is(tokens.size() - 2, "dry", "run") ? 2 : 0);
  }

  /** The user's expressions, in the order in which they stand. */
  public List<Span> expressions() {
    return Stream.concat(time.stream(), condition.stream()).toList();
  }
}
