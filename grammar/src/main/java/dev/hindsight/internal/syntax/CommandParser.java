package dev.hindsight.internal.syntax;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import java.util.Optional;
import java.util.stream.IntStream;

/** Tells Hindsight's own statements from PostgreSQL's, and parses them. */
public final class CommandParser {
  private static final String USAGE =
      "Write ALTER TABLE t ADD SYSTEM VERSIONING [WITH (option = 'value', ...)],"
          + " ALTER TABLE t SET SYSTEM VERSIONING (option = 'value', ...),"
          + " ALTER TABLE t DROP SYSTEM VERSIONING or SHOW SYSTEM VERSIONING,"
          + " as a statement of its own.";

  private static final String LIST_USAGE =
      "Write SNAPSHOT [t, ...] [DRY RUN] or VERIFY SYSTEM VERSIONING [t, ...].";

  private static final String FILL_USAGE =
      "Write FILL HISTORY OF t SET column = expression [, ...], with no parameters and no WHERE.";

  private CommandParser() {}

  /** Whether the statement is meant for Hindsight, well formed or not. */
  public static boolean recognizes(Tokens tokens) {
    if (takesTables(tokens) || tokens.is(0, "fill")) {
      return true;
    }
    if (tokens.is(0, "show", "system")) {
      return tokens.get(2).kind() == Token.Kind.WORD;
    }
    if (!tokens.is(0, "alter", "table") && !tokens.is(0, "alter", "view")) {
      return false;
    }
    // ADD COLUMN system versioning remains a way to add a column of that name and type.
    for (int i = 2; i < tokens.size(); i = tokens.next(i)) {
      if (tokens.is(i, "set", "system")
          || (tokens.is(i, "system", "versioning") && !tokens.is(i - 1, "column"))) {
        return true;
      }
    }
    return false;
  }

  public static UtilityCommand parse(Tokens tokens) throws HindsightException {
    if (takesTables(tokens)) {
      return parseList(tokens);
    }
    if (tokens.is(0, "fill")) {
      return parseFill(tokens);
    }
    Skeleton skeleton = new Skeleton(tokens);
    int nameStart =
        tokens.is(0, "alter") ? tokens.skip(tokens.skip(2, "if", "exists"), "only") : tokens.size();
    int nameEnd = tokens.endOfName(nameStart);
    for (int i = 0; i < tokens.size(); i++) {
      boolean inName = i >= nameStart && i < nameEnd;
      boolean startsOption = tokens.is(i - 1, "(") || tokens.is(i - 1, ",");
      Optional<String> value = tokens.is(i - 1, "=") ? value(tokens, i) : Optional.empty();
      if (value.isPresent()) {
        skeleton.value(i, value.get());
      } else if (tokens.get(i).isName() && (inName || startsOption)) {
        skeleton.name(i);
      } else {
        skeleton.symbol(i);
      }
    }
    return skeleton.parse(parser -> parser.UtilityStatement(skeleton::valueOf), USAGE);
  }

  private static boolean takesTables(Tokens tokens) {
    return tokens.is(0, "snapshot") || tokens.is(0, "verify");
  }

  private static UtilityCommand parseList(Tokens tokens) throws HindsightException {
    Skeleton skeleton = new Skeleton(tokens);
    Span list = new Span(tokens.is(0, "verify") ? 3 : 1, DmlCommand.endBeforeDryRun(tokens));
    for (int i = 0; i < tokens.size(); i++) {
      if (list.contains(i) && tokens.get(i).isName()) {
        skeleton.name(i);
      } else {
        skeleton.symbol(i);
      }
    }
    return skeleton.parse(parser -> parser.UtilityStatement(skeleton::valueOf), LIST_USAGE);
  }

  private static UtilityCommand parseFill(Tokens tokens) throws HindsightException {
    Skeleton skeleton = new Skeleton(tokens);
    int nameEnd = tokens.endOfName(3);
    int i = 0;
    while (i < tokens.size()) {
      boolean startsAssignment = i > nameEnd && (i == nameEnd + 1 || tokens.is(i - 1, ","));
      int end = i > nameEnd && tokens.is(i - 1, "=") ? endOfExpression(tokens, i) : i;
      if (end > i) {
        skeleton.value(i, tokens.plainText(new Span(i, end)));
        i = end;
      } else if (tokens.get(i).isName() && ((i >= 3 && i < nameEnd) || startsAssignment)) {
        skeleton.name(i++);
      } else {
        i = skeleton.symbol(i);
      }
    }
    UtilityCommand fill =
        skeleton.parse(parser -> parser.UtilityStatement(skeleton::valueOf), FILL_USAGE);
    if (!tokens.isWellFormed()) {
      throw Problem.SYNTAX.because(
          "syntax error: a bracket, quote or comment in FILL HISTORY has no partner", FILL_USAGE);
    }
    if (IntStream.range(0, tokens.size())
        .anyMatch(at -> tokens.get(at).kind() == Token.Kind.PARAMETER)) {
      throw Problem.NOT_SUPPORTED.because("FILL HISTORY takes no parameters", FILL_USAGE);
    }
    return fill;
  }

  private static int endOfExpression(Tokens tokens, int from) {
    int i = from;
    while (i < tokens.size() && !tokens.is(i, ",") && !tokens.keyword(i).equals("where")) {
      i = tokens.next(i);
    }
    return Math.min(i, tokens.size());
  }

  /** As in PostgreSQL's own WITH lists, a single name or number needs no quotes. */
  private static Optional<String> value(Tokens tokens, int i) {
    boolean bare = tokens.get(i).isName() || tokens.get(i).kind() == Token.Kind.NUMBER;
    return bare && !tokens.is(i, "default") ? Optional.of(tokens.text(i)) : tokens.string(i);
  }
}
