package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.catalog.Database.Work;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.inprocess.RewrittenStatements.Reader;
import dev.hindsight.internal.inprocess.Script.Piece;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyForm;
import dev.hindsight.internal.session.ClientRequest;
import dev.hindsight.internal.session.ClientRequest.Parameters;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@link Execution} of a client's batch, which gives a count for each entry. */
final class Batch {
  /**
   * pgjdbc keeps a batch's rows only as generated keys, and only if the text has the word RETURNING
   * outside all parentheses. This adds the word and no row.
   */
  static final String KEEP_ROWS = "\nUNION ALL SELECT 0 AS returning WHERE false";

  private record Entry(Piece piece, @Nullable BoundParameters bindings) {}

  private final Execution execution;
  private final SessionLink link;
  private final ClientRequest request;
  private final StatementWrapper owner;
  private final GeneratedKeys keys;
  private final StatementResults results;

  Batch(
      Execution execution,
      SessionLink link,
      ClientRequest request,
      StatementWrapper owner,
      GeneratedKeys keys,
      StatementResults results) {
    this.execution = execution;
    this.link = link;
    this.request = request;
    this.owner = owner;
    this.keys = keys;
    this.results = results;
  }

  /** Runs a plain statement's batch. */
  long[] run(List<Script> entries, Work<long[]> asWritten) throws SQLException {
    if (request.passesThrough(
        entries.stream().flatMap(entry -> entry.outlines().stream()).toList())) {
      return execution.onClient(asWritten);
    }
    owner.raw().clearBatch();
    List<Entry> statements = new ArrayList<>();
    for (Script entry : entries) {
      List<Piece> real =
          entry.pieces().stream().filter(piece -> piece.outline().tokens().size() > 0).toList();
      // pgjdbc refuses such an entry only in its latest releases, and not in simple mode.
      if (real.size() > 1) {
        throw severalStatements("Add each statement by itself.");
      }
      statements.add(new Entry((real.isEmpty() ? entry.pieces() : real).get(0), null));
    }
    return oneByOne(statements);
  }

  /** Runs a prepared statement's batch, in one pipeline. */
  long[] run(Script script, List<BoundParameters> rows, Work<long[]> asWritten)
      throws SQLException {
    if (script.pieces().size() != 1
        || script.pieces().get(0).outline().kind() == StatementKind.COMMAND
        || script.pieces().get(0).outline().dmlCommand().isPresent()) {
      if (request.passesThrough(script.outlines())) {
        return execution.onClient(asWritten);
      }
      if (script.pieces().size() > 1) {
        throw severalStatements("Prepare each statement by itself.");
      }
      return oneByOne(rows.stream().map(row -> new Entry(script.pieces().get(0), row)).toList());
    }
    Piece piece = script.pieces().get(0);
    Plan plan = request.plan(piece.outline(), execution.needs());
    if (!plan.sql().isChanged()) {
      return request.run(plan, Parameters.UNKNOWN, () -> execution.onClient(asWritten));
    }
    return request.run(plan, Parameters.UNKNOWN, () -> pipeline(piece, plan, rows));
  }

  private static SQLException severalStatements(String remedy) {
    return Problem.NOT_SUPPORTED.because(
        "a batch cannot hold several statements in one entry", remedy);
  }

  private long[] pipeline(Piece piece, Plan plan, List<BoundParameters> rows) throws SQLException {
    boolean countsAreRows = plan.reply() == ReplyForm.COUNT_AS_ROW;
    PreparedStatement batch =
        plan.reply().standsForCount()
            ? owner
                .rewrittenStatements()
                .prepare(
                    plan.sql().text() + (countsAreRows ? KEEP_ROWS : ""),
                    GeneratedKeys.ALL,
                    Reader.HINDSIGHT)
            : owner.rewrittenStatements().prepare(plan.sql().text(), keys, execution.reader());
    for (BoundParameters row : rows) {
      row.replay(batch, 0, piece.parameters());
      batch.addBatch();
    }
    long[] counts = execution.send(batch, plan, batch::executeLargeBatch);
    if (countsAreRows) {
      ResultSet answers = batch.getGeneratedKeys();
      for (int i = 0; answers.next(); i++) {
        counts[i] = answers.getLong(1);
      }
    }
    execution.keepGeneratedKeys(batch, plan, keys);
    return counts;
  }

  private long[] oneByOne(List<Entry> entries) throws SQLException {
    return request.together(
        entries.stream().map(entry -> entry.piece().outline()).toList(), () -> counts(entries));
  }

  private long[] counts(List<Entry> entries) throws SQLException {
    long[] counts = new long[entries.size()];
    for (int i = 0; i < counts.length; i++) {
      Piece piece = entries.get(i).piece();
      try {
        execution.step(piece, entries.get(i).bindings());
      } catch (SQLException e) {
        String sql = piece.outline().tokens().source();
        throw PgjdbcErrors.batchFailure(
            "Batch entry %s %s was aborted: %s  Call getNextException to see other errors in the batch."
                .formatted(
                    i, link.raw().getLogServerErrorDetail() ? sql : "<unknown>", e.getMessage()),
            counts.length,
            e);
      }
      counts[i] = Math.max(results.count(), 0);
      results.next(Statement.CLOSE_CURRENT_RESULT);
    }
    return counts;
  }
}
