package dev.hindsight.internal.session;

import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Ddl;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Tells the statements that pg_dump writes from those that a person or an application would. */
final class DumpStatements {

  private DumpStatements() {}

  /**
   * A dump gives every name its schema, never changes the search_path again, and drops only at its
   * start.
   */
  static boolean mayHold(Outline outline, boolean pastCleaning) {
    Tokens tokens = outline.tokens();
    if (outline.hasOwnSyntax()) {
      return false;
    }
    return switch (outline.tag()) {
      case SET -> !has(tokens, "search_path");
      case RESET -> tokens.is(1, "session", "authorization");
      case SELECT -> tokens.get(tokens.skip(1, "*", "from")).value().equals("pg_catalog");
      // A parallel restore empties a table that it has just made.
      case TRUNCATE ->
          tokens.is(1, "table", "only") && target(outline).filter(Name::isQualified).isPresent();
      case COPY, INSERT -> target(outline).filter(Name::isQualified).isPresent();
      case DROP -> !pastCleaning && !tokens.is(tokens.size() - 1, "cascade");
      case ALTER -> !tokens.is(1, "table") || (altered(tokens).isQualified() && !migrates(tokens));
      case BEGIN, COMMIT, ROLLBACK, CREATE, COMMENT, SECURITY_LABEL, GRANT, REVOKE, REFRESH -> true;
      // Such as the function calls that load large objects.
      case NONE -> outline.kind() == StatementKind.OTHER;
      default -> false;
    };
  }

  /** A dump adds keys after the rows, and completes that of a partitioned table last. */
  static boolean addsKey(Outline outline) {
    Tokens tokens = outline.tokens();
    return outline.tag() == CommandTag.ALTER
        ? has(tokens, "primary") || has(tokens, "unique") || tokens.is(1, "index")
        : outline.tag() == CommandTag.CREATE && tokens.is(1, "unique");
  }

  /** The table that a statement loads rows into. */
  static Optional<Name> loaded(Outline outline) {
    return outline.tag() == CommandTag.TRUNCATE ? Optional.empty() : target(outline);
  }

  /** Whether it is one of those by which {@code --clean} empties the schema {@code hindsight}. */
  static boolean cleansHindsight(Tokens tokens) {
    CommandTag tag = CommandTag.of(tokens);
    boolean drops =
        tag == CommandTag.DROP
            || (tag == CommandTag.ALTER && tokens.is(1, "table") && has(tokens, "drop"));
    return drops
        && !tokens.is(1, "policy")
        && IntStream.range(0, tokens.size())
            .filter(i -> tokens.is(i + 1, "."))
            .limit(1)
            .anyMatch(i -> tokens.get(i).value().equals("hindsight"));
  }

  static boolean dropsHindsight(Tokens tokens) {
    return CommandTag.of(tokens) == CommandTag.DROP
        && tokens.is(1, "schema")
        && tokens.get(tokens.size() - 1).value().equals("hindsight");
  }

  private static Optional<Name> target(Outline outline) {
    return outline.targets().stream().findFirst();
  }

  private static Name altered(Tokens tokens) {
    int name = tokens.skip(tokens.skip(2, "if", "exists"), "only");
    return tokens.name(new Span(name, tokens.endOfName(name)));
  }

  /** A dump adds and drops constraints and defaults, but no column, and changes no name or type. */
  private static boolean migrates(Tokens tokens) {
    int action = tokens.endOfName(tokens.skip(tokens.skip(2, "if", "exists"), "only"));
    boolean ofColumn =
        (tokens.is(action, "add") || tokens.is(action, "drop"))
            && !tokens.is(action + 1, "constraint");
    return ofColumn || tokens.is(action, "rename") || !Ddl.of(tokens).typeChanges().isEmpty();
  }

  private static boolean has(Tokens tokens, String word) {
    return tokens.find(tokens.all(), Set.of(word)) < tokens.size();
  }
}
