package dev.hindsight.internal.thin;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.ClientStatement;
import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.Parameter;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinRequest;
import dev.hindsight.internal.thin.transport.Warnings;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all statements share: their limits and their results. A statement exists on the client
 * alone, so making and closing one costs no round trip. Only cancel and close are for a second
 * thread.
 */
abstract class ThinStatement extends Facade {
  final ThinConnection connection;
  final Warnings warnings = new Warnings();
  private final ResultKind kind;

  /** The last execution's results: a count or a result set each. */
  private List<Result> results = List.of();

  private List<Result> hidden = List.of();
  private int current;
  private @Nullable ThinResultSet keys;
  private int maxRows;
  private int maxFieldSize;
  private int fetchSize;
  private int fetchDirection = ResultSet.FETCH_FORWARD;
  private int timeoutSeconds;
  private boolean poolable;
  private boolean closeOnCompletion;
  private volatile boolean closed;

  private record Result(long count, @Nullable ThinResultSet rows) {}

  ThinStatement(Class<? extends Statement> type, ThinConnection connection, ResultKind kind) {
    super(type);
    this.connection = connection;
    this.kind = kind;
    fetchSize = connection.getDefaultFetchSize();
    poolable = type != Statement.class;
  }

  @Override
  final void checkOpen() throws SQLException {
    if (closed) {
      throw Problem.WRONG_STATE.exception("This statement has been closed.");
    }
  }

  /** Runs a statement, and tells whether its first result is rows. */
  boolean run(ClientStatement statement, List<Parameter> parameters, ThinRequest.Expect expect)
      throws SQLException {
    discardResults();
    ThinRequest.Limits limits =
        new ThinRequest.Limits(
            maxRows, maxFieldSize, kind.mayBeLazy() ? fetchSize : 0, timeoutSeconds);
    ThinReply.Results reply =
        connection
            .server()
            .send(
                new ThinRequest.Execute(statement, parameters, expect, limits),
                warnings,
                ThinReply.Results.class);
    List<Result> received = new ArrayList<>();
    for (ThinReply.Outcome outcome : reply.outcomes()) {
      received.add(
          outcome instanceof Frame frame
              ? new Result(-1, rows(frame))
              : new Result(((ThinReply.Count) outcome).rows(), null));
    }
    results = received;
    keys = reply.keys() == null ? null : rows(reply.keys());
    return currentRows() != null;
  }

  /** The request for the batch so far, which this empties, or null if there is none. */
  abstract @Nullable ThinRequest takeBatch();

  final @Nullable ThinResultSet currentRows() {
    return current < results.size() ? results.get(current).rows() : null;
  }

  /** Takes as its one result rows that a metadata call returned. */
  final ResultSet takeResult(Frame first) throws SQLException {
    ThinResultSet rows = rows(first);
    results = List.of(new Result(-1, rows));
    return rows.as(ResultSet.class);
  }

  /** Hides the results, which stay open until the next execution. */
  final void hideResults() {
    hidden = results;
    results = List.of();
  }

  /** Called when the application closes one of this statement's result sets. */
  final void resultClosed() throws SQLException {
    if (closeOnCompletion
        && results.stream().map(Result::rows).allMatch(rows -> rows == null || rows.isClosed())) {
      close();
    }
  }

  public final long[] executeLargeBatch() throws SQLException {
    discardResults();
    ThinRequest batch = takeBatch();
    if (batch == null) {
      return new long[0];
    }
    ThinReply.Counts reply = connection.server().send(batch, warnings, ThinReply.Counts.class);
    keys = reply.keys() == null ? null : rows(reply.keys());
    return reply.rows().stream().mapToLong(Long::longValue).toArray();
  }

  public final int[] executeBatch() throws SQLException {
    return Arrays.stream(executeLargeBatch()).mapToInt(ThinStatement::narrow).toArray();
  }

  public final void clearBatch() {
    takeBatch();
  }

  public final @Nullable ResultSet getResultSet() {
    ThinResultSet rows = currentRows();
    return rows == null ? null : rows.as(ResultSet.class);
  }

  public final long getLargeUpdateCount() {
    return current < results.size() ? results.get(current).count() : -1;
  }

  public final int getUpdateCount() {
    return narrow(getLargeUpdateCount());
  }

  public final boolean getMoreResults() {
    return getMoreResults(Statement.CLOSE_ALL_RESULTS);
  }

  public final boolean getMoreResults(int what) {
    int next = Math.min(current + 1, results.size());
    if (what != Statement.KEEP_CURRENT_RESULT) {
      discard(results.subList(what == Statement.CLOSE_ALL_RESULTS ? 0 : current, next));
    }
    current = next;
    return currentRows() != null;
  }

  public final ResultSet getGeneratedKeys() {
    return keys == null
        ? ThinResultSet.of(connection, List.of(), List.of())
        : keys.as(ResultSet.class);
  }

  public final void cancel() throws SQLException {
    connection.server().cancel(warnings);
  }

  public final void close() throws SQLException {
    if (!closed) {
      closed = true;
      discardResults();
      cancel();
    }
  }

  public final boolean isClosed() {
    return closed;
  }

  public final void closeOnCompletion() {
    closeOnCompletion = true;
  }

  public final boolean isCloseOnCompletion() {
    return closeOnCompletion;
  }

  public final Connection getConnection() {
    return connection.as(Connection.class);
  }

  public final @Nullable SQLWarning getWarnings() {
    return warnings.first();
  }

  public final void clearWarnings() {
    warnings.clear();
  }

  public final int getMaxRows() {
    return maxRows;
  }

  public final void setMaxRows(int rows) throws SQLException {
    maxRows = notNegative(rows, "row limit");
  }

  public final int getMaxFieldSize() {
    return maxFieldSize;
  }

  public final void setMaxFieldSize(int bytes) throws SQLException {
    maxFieldSize = notNegative(bytes, "field size");
  }

  public final int getFetchSize() {
    return fetchSize;
  }

  public final void setFetchSize(int rows) throws SQLException {
    fetchSize = notNegative(rows, "fetch size");
  }

  public final int getFetchDirection() {
    return fetchDirection;
  }

  public final void setFetchDirection(int direction) throws SQLException {
    if (direction < ResultSet.FETCH_FORWARD || direction > ResultSet.FETCH_UNKNOWN) {
      throw Problem.INVALID_ARGUMENT.exception(direction + " is not a fetch direction.");
    }
    fetchDirection = direction;
  }

  public final int getQueryTimeout() {
    return timeoutSeconds;
  }

  public final void setQueryTimeout(int seconds) throws SQLException {
    timeoutSeconds = notNegative(seconds, "query timeout");
  }

  public final boolean isPoolable() {
    return poolable;
  }

  public final void setPoolable(boolean on) {
    poolable = on;
  }

  /** Ignored, as by pgjdbc. */
  public final void setCursorName(String name) {}

  public final int getResultSetType() {
    return kind.type();
  }

  public final int getResultSetConcurrency() {
    return ResultSet.CONCUR_READ_ONLY;
  }

  public final int getResultSetHoldability() {
    return kind.holdability();
  }

  private ThinResultSet rows(Frame first) throws SQLException {
    return new ThinResultSet(
        connection,
        this,
        kind,
        new Rows(connection.server(), warnings, first, kind.scrolls(), fetchSize));
  }

  private void discardResults() {
    discard(results);
    discard(hidden);
    if (keys != null) {
      keys.discard();
    }
    results = List.of();
    hidden = List.of();
    keys = null;
    current = 0;
    warnings.clear();
  }

  private static void discard(List<Result> some) {
    for (Result result : some) {
      if (result.rows() != null) {
        result.rows().discard();
      }
    }
  }

  static int narrow(long count) {
    return count > Integer.MAX_VALUE ? Statement.SUCCESS_NO_INFO : (int) count;
  }
}
