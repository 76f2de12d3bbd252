package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Database.Work;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.ddl.Migrations;
import dev.hindsight.internal.ddl.SharedSchema;
import dev.hindsight.internal.ddl.Verifier;
import dev.hindsight.internal.ddl.VersioningCommands;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.read.PastRead;
import dev.hindsight.internal.pooler.LastingSettings;
import dev.hindsight.internal.session.Backend.State;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One call by the client: a statement, a string or batch of them, or a commit. Where the client is
 * in autocommit and there may be something to record, the call runs in a transaction of Hindsight's
 * own.
 */
public final class ClientRequest {

  /** Sends a plan's SQL, followed by the trailer in the same round trip. */
  public interface Sender<T> {
    T send(String trailer) throws SQLException;
  }

  private final Session session;
  private final Backend backend;
  private final boolean first;
  private IntFunction<@Nullable Object> parameters = CommitBarrier::unknown;
  private boolean several;
  private boolean own;
  private boolean lazy;
  private boolean undoneBySavepoint;

  private final AsOfWriteGuard untouched;

  ClientRequest(Session session, Backend backend) {
    this.session = session;
    this.backend = backend;
    this.untouched = new AsOfWriteGuard(backend, session.catalog());
    this.first = backend.state() == State.IDLE;
  }

  /** Makes the statements that follow one transaction, as those of one string or batch are. */
  public void several() {
    several = true;
  }

  /**
   * Gives the next statement's parameters by number, as far as they are known. A time that is known
   * can spare a wait.
   */
  public void parameters(IntFunction<@Nullable Object> values) {
    parameters = values;
  }

  /** Whether the transaction is Hindsight's, and so ends with this call. */
  public boolean ownsTransaction() {
    return own;
  }

  /** Runs a plan, and if it is all of an autocommit call, records and commits in its round trip. */
  public <T> T runAndCommit(Plan plan, Sender<T> sender) throws SQLException {
    if (several
        || plan.counterCheck().isPresent()
        || plan.captured().isEmpty()
        || !backend.isImplicit()) {
      return run(plan, () -> sender.send(""));
    }
    return run(plan, () -> sender.send("\n; " + session.transaction().recording() + "COMMIT"));
  }

  public <T> T run(Plan plan, Work<T> send) throws SQLException {
    IntFunction<@Nullable Object> values = parameters;
    parameters = CommitBarrier::unknown;
    untouched.require();
    session.restore().follow(plan);
    plan.warnings().forEach(backend::warn);
    if (backend.isPooled()) {
      LastingSettings.reject(plan.outline());
    }
    SessionSettings.check(backend.aside(), plan.outline());
    if (backend.state() == State.OPEN && SessionSettings.makesReadOnly(plan.outline().tokens())) {
      session.transaction().seal();
    }
    Optional<Plan> executed = session.prepared().before(plan);
    if (plan.outline().runsQueries()) {
      settle(plan.pastReads(), values);
      settle(executed.map(Plan::pastReads).orElse(List.of()), CommitBarrier::unknown);
    }
    T result = dispatch(plan, send);
    session.prepared().after(plan);
    // A COPY has only begun, and is checked when its call ends.
    if (!plan.outline().tokens().is(0, "copy")) {
      untouched.require();
    }
    return result;
  }

  private void settle(List<PastRead> reads, IntFunction<@Nullable Object> values)
      throws SQLException {
    if (reads.isEmpty()) {
      return;
    }
    CommitBarrier.Due due = session.settling().due(reads, values);
    if (due.latest().isEmpty()) {
      begin(false);
    }
    if (!due.oids().isEmpty()) {
      session.settling().await(due);
    }
  }

  private <T> T dispatch(Plan plan, Work<T> send) throws SQLException {
    Outline outline = plan.outline();
    StatementKind kind = outline.kind();
    if (plan.standalone() && backend.isImplicit()) {
      return standalone(plan, send);
    }
    if (kind != StatementKind.BEGIN && (several || plan.writesHistory())) {
      begin(
          kind == StatementKind.TRUNCATE
              || kind == StatementKind.MIGRATION
              || (kind == StatementKind.CREATE && plan.migrates()));
    }
    Transaction transaction = session.transaction();
    if (session.restore().admit(plan, transaction)) {
      transaction.expect(plan);
    }
    if (plan.inPast() && plan.counterCheck().isPresent()) {
      untouched.expect();
    }
    try {
      return switch (kind) {
        case COMMIT, ROLLBACK -> end(kind, send);
        case RESET_ALL ->
            backend.state() == State.OPEN ? transaction.losingSettings(send) : send.run();
        case MIGRATION, ROUTINE, ROWS, CREATE ->
            plan.counterCheck().isPresent() && plan.migrates()
                ? migrate(outline, send)
                : send.run();
        case TRUNCATE -> plan.counterCheck().isPresent() ? truncate(send) : send.run();
        case BEGIN -> {
          // As in PostgreSQL, the earlier statements of the string join the client's transaction.
          own = false;
          yield send.run();
        }
        case OPAQUE_WRITE,
            ROLLBACK_TO_SAVEPOINT,
            SESSION,
            STANDALONE,
            STANDALONE_WRITE,
            COMMAND,
            OTHER ->
            send.run();
      };
    } finally {
      session.noteEffects(plan);
    }
  }

  /** Runs something that may write and has no SQL to plan, such as an updatable result set. */
  public <T> T runUnseen(String cause, Work<T> work) throws SQLException {
    if (session.tracksAnything()) {
      begin(false);
      session.transaction().startCounterCheck(cause);
      if (session.inPast()) {
        untouched.expect();
      }
    }
    return work.run();
  }

  /** Carries a command out. If it answers with rows, the front end sends the query given. */
  public Optional<String> run(UtilityCommand command) throws SQLException {
    session.restore().end();
    if (command instanceof UtilityCommand.Alter alter) {
      alter(commands -> commands.run(alter));
      if (alter.action() != UtilityCommand.Action.DROP) {
        session.upkeep().altered(session.transaction().retracked());
      }
      return Optional.empty();
    }
    if (command instanceof UtilityCommand.Fill fill) {
      alter(commands -> commands.run(fill));
      return Optional.empty();
    }
    session.requireListed();
    if (command instanceof UtilityCommand.Snapshot snapshot) {
      if (several) {
        begin(false);
      }
      return Optional.of(new SnapshotStatement(backend, session).run(snapshot));
    }
    if (command instanceof UtilityCommand.Verify verify) {
      return Optional.of(new Verifier(backend.aside()).findings(verify.tables()));
    }
    return Optional.of(VersioningCommands.show(backend.aside()));
  }

  private interface Alteration {
    void run(VersioningCommands commands) throws SQLException;
  }

  private void alter(Alteration alteration) throws SQLException {
    begin(true);
    session.catalogChanged(true);
    changeTracking(
        () -> {
          if (!session.currentFacts().unlisted().names().isEmpty()) {
            new SharedSchema(backend).install();
          }
          alteration.run(new VersioningCommands(backend, session.transaction()));
          return true;
        });
  }

  /** The client's commit by a method, which is used only if there is nothing to record. */
  public boolean commit(Work<Boolean> plainCommit) throws SQLException {
    if (backend.state() == State.OPEN && !session.transaction().isEmpty()) {
      record("COMMIT");
      return true;
    }
    return plainCommit.run();
  }

  public void rolledBackToSavepoint() {
    session.rolledBackToSavepoint();
  }

  /** Whether {@link #finish} would run no SQL, so that a thread which must not wait can call it. */
  public boolean finishesAtOnce() {
    return !own
        && !untouched.isExpected()
        && (backend.state() != State.IDLE || !session.hasUpkeepDue());
  }

  /** Commits the transaction if it is Hindsight's. */
  public void finish() throws SQLException {
    try {
      untouched.require();
    } catch (SQLException e) {
      fail(e);
      throw e;
    }
    try {
      if (own && backend.state() != State.IDLE) {
        record("COMMIT");
      }
    } finally {
      close();
    }
  }

  /** Undoes a failed statement that was all of Hindsight's own transaction, if it was. */
  public boolean restart(SQLException error) throws SQLException {
    if (!own || several) {
      return false;
    }
    untouched.forget();
    backend.rollBack(error);
    close();
    return true;
  }

  /**
   * After a statement that Hindsight changed has failed for a name or a type: forgets the facts,
   * which a change directly may have outdated. Returns whether the statement began its transaction
   * and has been undone, so that it can be planned and sent again.
   */
  public boolean mayPlanAgain(Plan plan, SQLException error) throws SQLException {
    if (!doubtFacts(plan, error) || !first || several) {
      return false;
    }
    untouched.forget();
    backend.rollBack(error);
    close();
    return true;
  }

  /** The first half of {@link #mayPlanAgain}. Returns whether it forgot the facts. */
  public boolean doubtFacts(Plan plan, SQLException error) {
    if (!plan.sql().isChanged()
        || error instanceof HindsightException
        || !String.valueOf(error.getSQLState()).matches("(42|3F).*")
        || "42601".equals(error.getSQLState())) {
      return false;
    }
    session.catalogChanged(false);
    return true;
  }

  /** Leaves the connection as the same error from PostgreSQL would. */
  public void fail(Exception error) {
    untouched.forget();
    try {
      if (own) {
        backend.rollBack(error);
      } else if ((error instanceof HindsightException
              || error.getCause() instanceof HindsightException
              || undoneBySavepoint)
          && !backend.isImplicit()
          && backend.state() != State.FAILED) {
        backend.abort();
      }
      close();
    } catch (SQLException e) {
      error.addSuppressed(e);
    }
  }

  private void begin(boolean seeLatest) throws SQLException {
    if (!backend.isImplicit()) {
      return;
    }
    own = true;
    if (seeLatest && !several) {
      backend.execute("BEGIN ISOLATION LEVEL READ COMMITTED");
    } else if (several) {
      backend.execute("BEGIN");
    } else {
      lazy = true;
      backend.beginLazily();
    }
  }

  private void close() throws SQLException {
    own = false;
    if (backend.state() == State.IDLE) {
      if (lazy) {
        lazy = false;
        backend.endLazily();
      }
      session.transactionEnded();
      session.upkeep().run();
    }
  }

  /** A commit that fails ends the transaction, even where autosave would keep it alive. */
  private void record(String then) throws SQLException {
    try {
      String sql = session.transaction().recording() + then;
      if (!sql.isEmpty()) {
        backend.query(sql);
      }
    } catch (SQLException | RuntimeException e) {
      backend.rollBack(e);
      throw e;
    }
  }

  private <T> T end(StatementKind kind, Work<T> send) throws SQLException {
    if (kind == StatementKind.COMMIT && backend.state() == State.OPEN) {
      record("");
    }
    // Left to close() if it fails: a COMMIT with a syntax error ends nothing.
    T result = send.run();
    own &= backend.state() != State.IDLE;
    session.transactionEnded();
    return result;
  }

  /**
   * What it commits by itself cannot be recorded with it, so every table is compared afterwards.
   */
  private <T> T standalone(Plan plan, Work<T> send) throws SQLException {
    try {
      return send.run();
    } finally {
      session.noteEffects(plan);
      if (plan.counterCheck().isPresent()) {
        backend.warn(
            "every tracked table was compared whole after "
                + plan.counterCheck().get()
                + ", which commits by itself");
        session.upkeep().catchUpWithAll();
      }
    }
  }

  private <T> T truncate(Work<T> send) throws SQLException {
    return atomically(
        () -> {
          T result = send.run();
          session.transaction().rejectBlindTruncate();
          return result;
        });
  }

  private <T> T migrate(Outline outline, Work<T> send) throws SQLException {
    return changeTracking(
        () -> new Migrations(backend, session.transaction()).around(outline.tokens(), send));
  }

  private <T> T changeTracking(Work<T> work) throws SQLException {
    Transaction transaction = session.transaction();
    transaction.migrated();
    T result = atomically(work);
    if (!transaction.retracked().isEmpty() && backend.holds(DatabaseFacts.FROZEN)) {
      // The comparison at the commit will miss what was committed since the snapshot.
      session.upkeep().catchUp(transaction.retracked());
    }
    return result;
  }

  /** Several statements that the client sees as one, so autosave must undo them as one. */
  public <T> T atomically(Work<T> work) throws SQLException {
    if (own || backend.isImplicit()) {
      return work.run();
    }
    try {
      return backend.atomically(work);
    } catch (SQLException e) {
      undoneBySavepoint = true;
      session.rolledBackToSavepoint();
      throw e;
    }
  }
}
