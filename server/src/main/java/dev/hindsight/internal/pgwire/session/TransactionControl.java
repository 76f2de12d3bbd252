package dev.hindsight.internal.pgwire.session;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.pgwire.message.Diagnostic;

/** PostgreSQL's rules for the statements that control a transaction. */
final class TransactionControl {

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
    return error.is(Problem.NO_SUCH_CURSOR)
        ? error
            .with(Diagnostic.STATE, Problem.NO_TRANSACTION.sqlState())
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
