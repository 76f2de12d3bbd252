package dev.hindsight.internal.pgwire.session;

import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.pgwire.message.Diagnostic;

/** PostgreSQL's rules for the statements that control a transaction. */
final class TransactionControl {
  private static final String NO_SUCH_PORTAL = "34000";

  private TransactionControl() {}

  /** Whether PostgreSQL refuses the statement in an implicit transaction. */
  static boolean needsBlock(Outline outline) {
    Tokens tokens = outline.tokens();
    return outline.kind() == StatementKind.ROLLBACK_TO_SAVEPOINT
        || outline.tag() == CommandTag.SAVEPOINT
        || outline.tag() == CommandTag.RELEASE
        || (outline.kind().movesTransaction() && tokens.is(tokens.size() - 2, "and", "chain"));
  }

  /** Words that refusal, for a statement whose portal went when Hindsight ended its own block. */
  static Diagnostic outsideBlock(Outline outline, Diagnostic error) {
    return error.get(Diagnostic.STATE).equals(NO_SUCH_PORTAL)
        ? error
            .with(Diagnostic.STATE, "25P01")
            .with(Diagnostic.MESSAGE, name(outline) + " can only be used in transaction blocks")
        : error;
  }

  private static String name(Outline outline) {
    return switch (outline.kind()) {
      case COMMIT, ROLLBACK -> outline.kind() + " AND CHAIN";
      case ROLLBACK_TO_SAVEPOINT -> "ROLLBACK TO SAVEPOINT";
      default -> outline.tag() == CommandTag.RELEASE ? "RELEASE SAVEPOINT" : "SAVEPOINT";
    };
  }
}
