package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.catalog.Database.Work;
import dev.hindsight.internal.inprocess.RewrittenStatements.Reader;
import dev.hindsight.internal.inprocess.Script.Piece;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyForm;
import dev.hindsight.internal.plan.capture.ReplyNeeds;
import dev.hindsight.internal.session.ClientRequest;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.AutoSave;
import org.postgresql.jdbc.PgStatement;
import org.postgresql.jdbc.PreferQueryMode;
import org.postgresql.util.PSQLException;

/**
 * One execution of a client's statement. SQL that needs no change runs on the client's own pgjdbc
 * statement, by the client's own method. Other SQL runs on stand-ins with the same settings, and
 * leaves {@link StatementResults} in the shape that the client expects.
 */
final class Execution {
  /** Kinds that change nothing which a later statement's plan depends on. */
  private static final Set<StatementKind> PLAIN = Set.of(StatementKind.ROWS, StatementKind.OTHER);

  private final SessionConnection link;
  private final ClientRequest call;
  private final StatementWrapper owner;
  private final PgStatement client;
  private final RewrittenStatements standIns;
  private final GeneratedKeys keys;
  private final StatementResults results;

  Execution(
      SessionConnection link,
      ClientRequest call,
      StatementWrapper owner,
      GeneratedKeys keys,
      StatementResults results) {
    this.link = link;
    this.call = call;
    this.owner = owner;
    this.client = owner.raw();
    this.standIns = owner.standIns();
    this.keys = keys;
    this.results = results;
  }

  Batch asBatch() {
    return new Batch(this, link, call, owner, keys, results);
  }

  /**
   * Runs a script, and gives the answer of {@code asWritten} if that is how it ran.
   *
   * @param bindings none for a statement that is not prepared
   */
  Optional<Object> script(Script script, @Nullable BoundParameters bindings, Work<Object> asWritten)
      throws SQLException {
    List<Piece> pieces = script.pieces();
    if (pieces.size() == 1 && pieces.get(0).outline().kind() != StatementKind.COMMAND) {
      Plan plan = plan(pieces.get(0));
      try {
        return single(pieces.get(0), plan, bindings, asWritten);
      } catch (PSQLException e) {
        // An error of the driver's own may come after the statement has committed.
        if (e.getServerErrorMessage() == null || !call.mayPlanAgain(plan, e)) {
          throw e;
        }
        return single(pieces.get(0), plan(pieces.get(0)), bindings, asWritten);
      }
    }
    if (leavesNoTrace(pieces)) {
      return Optional.of(onClient(asWritten));
    }
    together(
        pieces,
        () -> {
          for (Piece piece : pieces) {
            step(piece, bindings);
          }
          return true;
        });
    return Optional.empty();
  }

  private Optional<Object> single(
      Piece piece, Plan plan, @Nullable BoundParameters bindings, Work<Object> asWritten)
      throws SQLException {
    if (!plan.sql().isChanged()) {
      return Optional.of(retrying(() -> call.run(plan, () -> onClient(asWritten))));
    }
    run(piece, plan, keys, bindings);
    return Optional.empty();
  }

  /** Runs statements one at a time, where pgjdbc would have sent them, and undone them, as one. */
  <T> T together(List<Piece> pieces, Work<T> steps) throws SQLException {
    if (pieces.size() == 1) {
      return steps.run();
    }
    call.several();
    boolean undoable =
        link.raw().getAutosave() == AutoSave.ALWAYS
            && pieces.stream().noneMatch(piece -> piece.outline().controlsTransaction());
    return undoable ? call.atomically(steps) : steps.run();
  }

  /** Whether the statements can go to pgjdbc together, as if Hindsight were not there. */
  boolean leavesNoTrace(List<Piece> pieces) throws SQLException {
    if (!pieces.stream().allMatch(piece -> PLAIN.contains(piece.outline().kind()))) {
      return false;
    }
    for (Piece piece : pieces) {
      Plan plan = plan(piece);
      if (!plan.isInert()) {
        return false;
      }
    }
    return true;
  }

  /** Plans a statement only now, because the one before it may have changed what its names mean. */
  void step(Piece piece, @Nullable BoundParameters bindings) throws SQLException {
    Optional<UtilityCommand> command = piece.outline().command();
    if (command.isEmpty()) {
      run(
          piece,
          link.session().plan(piece.outline(), ReplyNeeds.PLAIN),
          GeneratedKeys.NONE,
          bindings);
      return;
    }
    Optional<String> answer = call.run(command.get());
    if (answer.isEmpty()) {
      results.add(0);
      return;
    }
    Statement query = standIns.create(reader());
    results.add(
        owner.result(link.backend().run(query, () -> query.executeQuery(answer.get())), false));
  }

  Plan plan(Piece piece) throws SQLException {
    ReplyNeeds request =
        keys.wanted()
            ? new ReplyNeeds(
                false, keys.returning(link.raw().getQueryExecutor().getQuoteReturningIdentifiers()))
            : ReplyNeeds.PLAIN;
    return link.session().plan(piece.outline(), request);
  }

  private void run(Piece piece, Plan plan, GeneratedKeys wanted, @Nullable BoundParameters bindings)
      throws SQLException {
    call.parameters(
        number -> bindings == null ? null : bindings.value(piece.firstParameter() + number));
    if (plan.reply().standsForCount()) {
      results.add(count(piece, plan, bindings));
      return;
    }
    boolean joinsOwnTransaction =
        call.ownsTransaction() && plan.outline().kind() == StatementKind.BEGIN;
    Statement statement =
        retrying(() -> call.run(plan, () -> sendForResults(piece, plan, wanted, bindings)));
    if (joinsOwnTransaction) {
      link.backend().dropLastWarning();
    }
    ResultSet rows = statement.getResultSet();
    if (rows != null) {
      results.add(owner.result(rows, plan.reply() == ReplyForm.EXTRA_COLUMN));
      return;
    }
    results.add(statement.getLargeUpdateCount());
    if (wanted.wanted()) {
      keepGeneratedKeys(statement, plan, wanted);
    } else if (bindings == null) {
      statement.close();
    }
  }

  private Statement sendForResults(
      Piece piece, Plan plan, GeneratedKeys wanted, @Nullable BoundParameters bindings)
      throws SQLException {
    if (bindings == null) {
      Statement statement = standIns.create(reader());
      send(statement, plan, () -> wanted.execute(statement, plan.sql().text()));
      return statement;
    }
    PreparedStatement statement = standIns.prepare(plan.sql().text(), wanted, reader());
    bindings.replay(statement, piece.firstParameter(), piece.parameters());
    send(statement, plan, statement::execute);
    return statement;
  }

  /** Runs a write whose rows stand for its count. In autocommit, one round trip commits it too. */
  private long count(Piece piece, Plan plan, @Nullable BoundParameters bindings)
      throws SQLException {
    ClientRequest.Sender<Long> sender =
        trailer -> {
          String sql = plan.sql().text();
          if (bindings == null) {
            try (Statement statement = standIns.create(Reader.HINDSIGHT)) {
              send(statement, plan, () -> statement.execute(sql + trailer));
              return count(statement, plan);
            }
          }
          PreparedStatement statement =
              standIns.prepare(
                  trailer.isEmpty() ? sql : link.backend().takeBegin() + sql + trailer,
                  GeneratedKeys.NONE,
                  Reader.HINDSIGHT);
          bindings.replay(statement, piece.firstParameter(), piece.parameters());
          send(statement, plan, statement::execute);
          return count(statement, plan);
        };
    // In simple mode pgjdbc sends on after an error, and would report the errors that follow too.
    boolean oneTrip = link.raw().getPreferQueryMode() != PreferQueryMode.SIMPLE;
    return retrying(
        () -> oneTrip ? call.runAndCommit(plan, sender) : call.run(plan, () -> sender.send("")));
  }

  private static long count(Statement statement, Plan plan) throws SQLException {
    if (statement.getResultSet() == null) {
      // The first result is that of BEGIN.
      statement.getMoreResults();
    }
    try (ResultSet rows = statement.getResultSet()) {
      long count = 0;
      while (rows.next()) {
        count += plan.reply() == ReplyForm.COUNT_AS_ROW ? rows.getLong(1) : 1;
      }
      return count;
    }
  }

  void keepGeneratedKeys(Statement statement, Plan plan, GeneratedKeys wanted) throws SQLException {
    if (wanted.wanted()) {
      ResultSet rows = statement.getGeneratedKeys();
      boolean extra =
          plan.reply() == ReplyForm.EXTRA_COLUMN && rows.getMetaData().getColumnCount() > 0;
      results.generatedKeys(owner.result(rows, extra));
    }
  }

  <T> T send(Statement statement, Plan plan, Work<T> execution) throws SQLException {
    try {
      return link.backend().run(statement, execution);
    } catch (SQLException e) {
      throw PgjdbcErrors.inClientTerms(e, plan, link.raw().getLogServerErrorDetail());
    } finally {
      link.backend().keepWarnings(statement);
    }
  }

  /**
   * In autocommit pgjdbc silently runs a statement again if its cached plan has gone stale. It does
   * not inside a transaction, so where that is Hindsight's own, the retry is too.
   */
  private <T> T retrying(Work<T> attempt) throws SQLException {
    try {
      return attempt.run();
    } catch (PSQLException e) {
      if (!PgjdbcErrors.isStalePlan(e) || !call.restart(e)) {
        throw e;
      }
      return attempt.run();
    }
  }

  /** A cursor would not outlive Hindsight's own transaction. */
  <T> T onClient(Work<T> asWritten) throws SQLException {
    int fetchSize = client.getFetchSize();
    if (fetchSize == 0 || !call.ownsTransaction()) {
      return asWritten.run();
    }
    client.setFetchSize(0);
    try {
      return asWritten.run();
    } finally {
      client.setFetchSize(fetchSize);
    }
  }

  Reader reader() {
    return call.ownsTransaction() ? Reader.CLIENT_AT_ONCE : Reader.CLIENT;
  }
}
