package dev.hindsight.internal.pgwire.session;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.pgwire.message.BackendMessageType;
import dev.hindsight.internal.pgwire.message.FrontendMessage;
import dev.hindsight.internal.pgwire.message.FrontendMessage.Target;
import dev.hindsight.internal.pgwire.message.ProtocolViolation;
import dev.hindsight.internal.pgwire.message.ReplyStep;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyNeeds;
import dev.hindsight.internal.session.Backend.State;
import dev.hindsight.internal.session.ClientRequest;
import dev.hindsight.internal.session.Session;
import io.netty.buffer.ByteBuf;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs all that the client sends from one ReadyForQuery to the next as one {@link ClientRequest}.
 *
 * <p>Where PostgreSQL would have made that an implicit transaction, it may be a block here, opened
 * by the call or by {@link ProtocolBackend#adopt}. The client cannot tell the two apart.
 */
final class ProtocolRequest {
  /** Drivers take a write's count from its tag, so the tag must stay. */
  private static final ReplyNeeds BY_TAG = new ReplyNeeds(true, Optional.empty());

  /** Sends a statement's messages. */
  interface Sender {
    void send() throws HindsightException;
  }

  /** Sends a statement by its plan. */
  interface Attempt<T> {
    T run(Plan plan) throws SQLException;
  }

  private final Pipeline pipeline;
  private final ProtocolBackend backend;
  private final TextSettings settings;
  private final Namespace names;
  private final Session session;
  private ClientRequest call;
  private @Nullable Plan lastChanged;

  ProtocolRequest(
      Pipeline pipeline, ProtocolBackend backend, TextSettings settings, Namespace names) {
    this.pipeline = pipeline;
    this.backend = backend;
    this.settings = settings;
    this.names = names;
    this.session = new Session(backend);
    this.call = session.call();
  }

  Plan plan(Outline outline) throws SQLException {
    if (!outline.isSmall()) {
      pipeline.needWorker();
    }
    return session.plan(outline, BY_TAG);
  }

  /**
   * Plans a statement and sends it. If it begins its transaction and fails at once for a change
   * that was made directly, it is planned and sent again, and the client sees only that.
   */
  <T> T planAndTry(Outline outline, Attempt<T> attempt) throws SQLException {
    Plan plan = plan(outline);
    if (!plan.sql().isChanged() || backend.state() != State.IDLE) {
      return attempt.run(plan);
    }
    pipeline.needWorker();
    pipeline.withholdError();
    try {
      T result = attempt.run(plan);
      pipeline.settle();
      pipeline.takeWithheld();
      return result;
    } catch (SQLException | EarlierFailure e) {
      ByteBuf withheld = pipeline.takeWithheld();
      ServerError error = pipeline.failure();
      if (withheld == null || error == null) {
        throw e;
      }
      if (!call.mayPlanAgain(plan, error)) {
        pipeline.say(withheld);
        pipeline.deliver();
        throw e;
      }
    }
    pipeline.forgetFailure();
    names.settle();
    return attempt.run(plan(outline));
  }

  Optional<String> describe(Outline command) throws SQLException {
    return session.describe(command);
  }

  /** Whether the open block is one that the client knows nothing of. */
  boolean isInOwnBlock() {
    return call.ownsTransaction() || pipeline.isAdopted();
  }

  /** Makes the statements that follow one transaction. */
  void several() {
    call.several();
  }

  /** Whether nothing that is sent later depends on the statement but through its failure. */
  boolean needsNoAnswer(Outline outline) {
    return switch (outline.kind()) {
      case ROWS, OTHER ->
          !Namespace.isChangedBy(outline)
              && !TextSettings.mayChangeBy(outline)
              && !(isInOwnBlock() && TransactionControl.needsBlock(outline));
      case BEGIN -> backend.state() == State.IDLE;
      default -> false;
    };
  }

  /**
   * Sends a statement, and waits for it if the session must. The answer may then hold back its end.
   *
   * @param replacesUnnamedPortal whether the old one is to go now, as Hindsight's DDL may need
   */
  void run(Plan plan, Answer answer, boolean replacesUnnamedPortal, Sender sender)
      throws SQLException {
    Outline outline = plan.outline();
    // The session may check on a watched statement afterwards, and refuse it then.
    boolean light = needsNoAnswer(outline) && plan.counterCheck().isEmpty();
    lastChanged = plan.sql().isChanged() ? plan : lastChanged;
    if (!light || !(plan.isInert() || outline.kind() == StatementKind.BEGIN)) {
      pipeline.needWorker();
    }
    if (!light) {
      names.rejectDisguised(plan);
      names.beforeDeallocate(outline);
      if (replacesUnnamedPortal && outline.kind() == StatementKind.MIGRATION) {
        closeUnnamedPortal();
      }
      // A COMMIT that PostgreSQL would skip must not end the transaction by failing to record.
      pipeline.settle();
    }
    if (plan.writesHistory()) {
      backend.adopt();
    }
    if (outline.kind() == StatementKind.BEGIN && call.ownsTransaction()) {
      // The call gives its block up at once, but it is the client's only if the BEGIN succeeds.
      pipeline.adopted(true);
    }
    boolean[] sent = {false};
    try {
      call.run(
          plan,
          () -> {
            sent[0] = true;
            if (light && !(answer.isSimple() && isInOwnBlock())) {
              sendOnly(outline, sender);
            } else {
              sendAndWait(outline, answer, sender);
            }
            return true;
          });
    } catch (WouldWait e) {
      throw sent[0] ? new IllegalStateException("A statement would be sent twice", e) : e;
    }
    if (!light && outline.tokens().is(0, "copy")) {
      // The session leaves its checks on a COPY to the next statement, but here it has ended.
      announce(plan(Outlines.HARMLESS));
    }
  }

  void parameters(IntFunction<@Nullable Object> values) {
    call.parameters(values);
  }

  /** Has the session prepare for a statement whose sending it will not see. */
  void announce(Plan plan) throws SQLException {
    if (!plan.isInert()) {
      pipeline.needWorker();
    }
    if (plan.writesHistory()) {
      backend.adopt();
    }
    call.run(plan, () -> true);
  }

  /** Has the transaction watched, for a write whose plan is out of date. */
  void watch(String cause) throws SQLException {
    pipeline.needWorker();
    call.runUnseen(cause, () -> true);
  }

  /** Carries out one of Hindsight's statements, and gives the query that answers it, if any. */
  Optional<String> carryOut(Outline command, boolean replacesUnnamedPortal) throws SQLException {
    pipeline.needWorker();
    if (replacesUnnamedPortal) {
      closeUnnamedPortal();
    }
    pipeline.settle();
    backend.adopt();
    try {
      return call.run(command.command().orElseThrow());
    } finally {
      backend.forget();
    }
  }

  /** Records and commits the block that stands for an implicit transaction, if there is one. */
  void commit() throws SQLException {
    pipeline.needWorker();
    if (pipeline.isAdopted()) {
      call.commit(() -> backend.query("COMMIT").isEmpty());
    }
    if (!call.ownsTransaction()) {
      pipeline.sync();
    }
    call.finish();
    pipeline.sync();
  }

  /** Ends a call that is in no block of Hindsight's, once PostgreSQL is ready. */
  void finish() throws SQLException {
    if (!call.finishesAtOnce()) {
      pipeline.needWorker();
    }
    doubtFacts();
    pipeline.forgetFailure();
    call.finish();
  }

  /** Tells the client, unless it knows of an earlier error, and aborts what PostgreSQL would. */
  void fail(SQLException error) {
    SQLException cause = error;
    try {
      backend.adopt();
      pipeline.sync();
    } catch (EarlierFailure earlier) {
      cause = earlier.error();
    }
    if (pipeline.failure() == null) {
      pipeline.say(
          ServerError.forClient(cause)
              .encode(BackendMessageType.ERROR, settings.encoding().charset()));
      pipeline.deliver();
    }
    doubtFacts();
    if (isInOwnBlock()) {
      rollBack();
    }
    call.fail(cause);
    pipeline.sync();
  }

  void next() {
    pipeline.forgetFailure();
    names.settle();
    lastChanged = null;
    call = session.call();
  }

  /**
   * A rewritten statement may have failed for a change that was made directly. The client has the
   * error already, so it is the client's next attempt that gets fresh facts.
   */
  private void doubtFacts() {
    ServerError error = pipeline.failure();
    if (error != null && lastChanged != null) {
      call.doubtFacts(lastChanged, error);
    }
  }

  private void sendOnly(Outline outline, Sender sender) throws HindsightException {
    sender.send();
    if (outline.kind() == StatementKind.BEGIN) {
      pipeline.begun();
    }
  }

  private void sendAndWait(Outline outline, Answer answer, Sender sender) throws SQLException {
    StatementKind kind = outline.kind();
    answer.holdEnd();
    try {
      imitateImplicit(outline, answer);
      sender.send();
      // The state after these is known only from a ReadyForQuery.
      if (outline.kind().movesTransaction() || outline.tokens().is(0, "discard", "all")) {
        pipeline.sync();
      } else {
        pipeline.settle();
      }
      if (TextSettings.mayChangeBy(outline)) {
        backend.adopt();
        pipeline.sync();
      }
    } catch (EarlierFailure e) {
      throw e.error();
    }
    if (kind == StatementKind.BEGIN) {
      pipeline.adopted(false);
    }
    names.follow(outline);
  }

  /** Gives transaction control the warnings and errors that it has outside a block. */
  private void imitateImplicit(Outline outline, Answer answer) {
    StatementKind kind = outline.kind();
    if (kind == StatementKind.BEGIN && pipeline.isAdopted()) {
      answer.dropWarning("25001");
    } else if (isInOwnBlock() && TransactionControl.needsBlock(outline)) {
      rollBack();
      answer.reworded(error -> TransactionControl.outsideBlock(outline, error));
    } else if (isInOwnBlock() && (kind == StatementKind.COMMIT || kind == StatementKind.ROLLBACK)) {
      answer.addWarning("25P01", "there is no transaction in progress");
    }
  }

  private void closeUnnamedPortal() {
    if (backend.state() != State.IDLE) {
      pipeline.send(
          ReplyStep.Request.CLOSE, new FrontendMessage.Close(Target.PORTAL, ""), pipeline.hidden());
    }
  }

  /** A late cancel can hit the ROLLBACK too, and the client must not be left in the block. */
  private void rollBack() {
    for (int attempt = 0; backend.state() != State.IDLE; attempt++) {
      try {
        backend.execute("ROLLBACK");
      } catch (SQLException e) {
        if (attempt > 0) {
          throw new ProtocolViolation(
              "08006", "a failed statement could not be rolled back", "Connect again.");
        }
      }
    }
  }
}
