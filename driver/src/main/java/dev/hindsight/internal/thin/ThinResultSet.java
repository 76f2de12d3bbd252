package dev.hindsight.internal.thin;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.Frame;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A read-only result set. Not thread-safe. */
final class ThinResultSet extends LabelGetters {
  private final @Nullable ThinStatement statement;
  private final ResultKind kind;
  private @Nullable ColumnMetadata metadata;
  private int fetchDirection = ResultSet.FETCH_FORWARD;
  private volatile boolean closed;

  ThinResultSet(
      ThinConnection connection, @Nullable ThinStatement statement, ResultKind kind, Rows rows) {
    super(connection, rows);
    this.statement = statement;
    this.kind = kind;
  }

  /** A result set of rows that did not come from the server as one. */
  static ResultSet of(
      ThinConnection connection, List<Frame.Column> columns, List<@Nullable String[]> rows) {
    return new ThinResultSet(
            connection, null, ResultKind.SCROLLING, new Rows(connection.server(), columns, rows))
        .as(ResultSet.class);
  }

  @Override
  void checkOpen() throws SQLException {
    if (closed) {
      throw Problem.WRONG_STATE.exception("This result set has been closed.");
    }
  }

  /** Closes it on the statement's behalf. */
  void discard() {
    if (!closed) {
      closed = true;
      rows.close();
    }
  }

  public void close() throws SQLException {
    if (!closed) {
      discard();
      if (statement != null) {
        statement.resultClosed();
      }
    }
  }

  public boolean isClosed() {
    return closed;
  }

  public ResultSetMetaData getMetaData() {
    if (metadata == null) {
      metadata = new ColumnMetadata(rows.columns(), rows::describe);
    }
    return metadata.as(ResultSetMetaData.class);
  }

  public @Nullable Statement getStatement() {
    return statement == null ? null : statement.as(Statement.class);
  }

  public boolean next() throws SQLException {
    return rows.next();
  }

  public int getRow() {
    return rows.onRow() ? (int) rows.position() : 0;
  }

  public boolean isBeforeFirst() throws SQLException {
    return rows.position() == 0 && rows.hasNext();
  }

  public boolean isFirst() {
    return rows.position() == 1 && rows.onRow();
  }

  public boolean isLast() throws SQLException {
    return rows.onRow() && !rows.hasNext();
  }

  public boolean isAfterLast() {
    return rows.count() > 0 && rows.position() > rows.count();
  }

  public boolean absolute(int row) throws SQLException {
    return moveTo(row < 0 ? rows.count() + 1 + row : row);
  }

  public boolean relative(int distance) throws SQLException {
    return moveTo(rows.position() + distance);
  }

  public boolean previous() throws SQLException {
    return relative(-1);
  }

  public boolean first() throws SQLException {
    return absolute(1);
  }

  public boolean last() throws SQLException {
    return absolute(-1);
  }

  public void beforeFirst() throws SQLException {
    moveTo(0);
  }

  public void afterLast() throws SQLException {
    moveTo(Long.MAX_VALUE);
  }

  public int getFetchSize() {
    return rows.fetchSize();
  }

  public void setFetchSize(int size) throws SQLException {
    rows.setFetchSize(notNegative(size, "fetch size"));
  }

  public int getFetchDirection() {
    return fetchDirection;
  }

  public void setFetchDirection(int direction) throws SQLException {
    if (direction != ResultSet.FETCH_FORWARD) {
      checkScrolls();
    }
    fetchDirection = direction;
  }

  public int getType() {
    return kind.type();
  }

  public int getConcurrency() {
    return ResultSet.CONCUR_READ_ONLY;
  }

  public int getHoldability() {
    return kind.holdability();
  }

  /** None: notices that come with later rows are added to the statement's warnings. */
  public @Nullable SQLWarning getWarnings() {
    return null;
  }

  public void clearWarnings() {}

  public @Nullable String getCursorName() {
    return null;
  }

  public boolean rowUpdated() {
    return false;
  }

  public boolean rowInserted() {
    return false;
  }

  public boolean rowDeleted() {
    return false;
  }

  private boolean moveTo(long row) throws SQLException {
    checkScrolls();
    return rows.moveTo(row);
  }

  private void checkScrolls() throws SQLException {
    if (!kind.scrolls()) {
      throw Problem.WRONG_CURSOR_STATE.exception(
          "This result set only goes forward. Ask for TYPE_SCROLL_INSENSITIVE.");
    }
  }
}
