package dev.hindsight.internal.session;

import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.session.Backend.State;
import java.sql.SQLException;

/**
 * An actor that the client has named outside SQL. It is given to {@code hindsight.actor} before the
 * next statement, and again whenever a rollback may have brought an earlier value back. Behind a
 * pooler it is given to each transaction, so that it never stays on a backend.
 */
final class ClientActor {
  private enum Setting {
    /** It has the value, which no rollback can take away. */
    LASTING,
    /** It has the value, which was set inside the open transaction. */
    IN_TRANSACTION,
    /** It may have another value. */
    DUE
  }

  private final Backend backend;
  private volatile String name = "";
  private Setting setting = Setting.LASTING;

  ClientActor(Backend backend) {
    this.backend = backend;
  }

  /** Empty if there is none. */
  String name() {
    return name;
  }

  void name(String actor) {
    if (!name.isEmpty() || !actor.isEmpty()) {
      setting = Setting.DUE;
    }
    name = actor;
  }

  /**
   * Whether a statement in autocommit needs a transaction block to hold the setting. Other kinds
   * that may write a tracked table have one already.
   */
  boolean needsBlock(Outline statement) {
    return backend.isPooled()
        && !name.isEmpty()
        && (statement.kind() == StatementKind.ROWS || statement.kind() == StatementKind.COPY_FROM);
  }

  /** Brings the setting up to date. Call it outside any savepoint of Hindsight's own. */
  void apply(Transaction transaction) throws SQLException {
    State state = backend.state();
    if (setting != Setting.DUE || state == State.FAILED) {
      return;
    }
    boolean pooled = backend.isPooled();
    if (pooled && state == State.IDLE && (name.isEmpty() || backend.isImplicit())) {
      setting = name.isEmpty() ? Setting.LASTING : Setting.DUE;
      return;
    }
    if (state == State.OPEN) {
      transaction.beforeAuthorChanges();
    }
    // Unlike set_config, SET takes no snapshot, so SET TRANSACTION can still follow.
    String value = "hindsight.actor TO " + (name.isEmpty() ? "DEFAULT" : Quote.literal(name));
    if (pooled) {
      backend.execute("SET LOCAL " + value);
    } else {
      backend.withoutBegin().execute("SET " + value);
    }
    setting = backend.state() == State.IDLE ? Setting.LASTING : Setting.IN_TRANSACTION;
  }

  /**
   * An actor that is named after the writes stands for them, and one that is cleared signed them.
   */
  void beforeCommit(Transaction transaction) throws SQLException {
    if (!name.isEmpty() && backend.state() == State.OPEN) {
      apply(transaction);
    }
  }

  /** Pools send these statements to make a connection as good as new. */
  void after(Outline statement) {
    if (statement.kind() == StatementKind.RESET_ALL || statement.tag() == CommandTag.DISCARD_ALL) {
      name("");
    }
  }

  /** The transaction has ended, or gone back to a savepoint. */
  void mayBeUndone() {
    if (setting == Setting.IN_TRANSACTION) {
      setting = Setting.DUE;
    }
  }
}
