package dev.hindsight.internal.syntax;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import java.util.Optional;

/** Tells Hindsight's own statements from PostgreSQL's, and parses them. */
public final class CommandParser {
  private static final String USAGE =
      "Write ALTER TABLE t ADD SYSTEM VERSIONING [WITH (option = 'value', ...)],"
          + " ALTER TABLE t SET SYSTEM VERSIONING (option = 'value', ...),"
          + " ALTER TABLE t DROP SYSTEM VERSIONING or SHOW SYSTEM VERSIONING,"
          + " as a statement of its own.";

  private static final String LIST_USAGE =
      "Write SNAPSHOT [t, ...] [DRY RUN] or VERIFY SYSTEM VERSIONING [t, ...].";

  private CommandParser() {}

  /** Whether the statement is meant for Hindsight, well formed or not. */
  public static boolean recognizes(Tokens tokens) {
    if (takesTables(tokens)) {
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

  public static Command parse(Tokens tokens) throws HindsightException {
    if (takesTables(tokens)) {
      return parseList(tokens);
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
    return skeleton.parse(parser -> parser.HindsightStatement(skeleton::valueOf), USAGE);
  }

  private static boolean takesTables(Tokens tokens) {
    return tokens.is(0, "snapshot") || tokens.is(0, "verify");
  }

  private static Command parseList(Tokens tokens) throws HindsightException {
    Skeleton skeleton = new Skeleton(tokens);
    Span list = new Span(tokens.is(0, "verify") ? 3 : 1, Revision.endBeforeDryRun(tokens));
    for (int i = 0; i < tokens.size(); i++) {
      if (list.contains(i) && tokens.get(i).isName()) {
        skeleton.name(i);
      } else {
        skeleton.symbol(i);
      }
    }
    return skeleton.parse(parser -> parser.HindsightStatement(skeleton::valueOf), LIST_USAGE);
  }

  /** As in PostgreSQL's own WITH lists, a single name or number needs no quotes. */
  private static Optional<String> value(Tokens tokens, int i) {
    boolean bare = tokens.get(i).isName() || tokens.get(i).kind() == Token.Kind.NUMBER;
    return bare && !tokens.is(i, "default") ? Optional.of(tokens.text(i)) : tokens.string(i);
  }
}
