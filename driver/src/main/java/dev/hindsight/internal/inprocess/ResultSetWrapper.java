package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.error.pgjdbc.ResultErrors;
import dev.hindsight.internal.session.ClientRequest;
import dev.hindsight.internal.session.Unplanned;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGResultSetMetaData;

/** A result set that leads back only to wrappers, and can hide a column that Hindsight added. */
final class ResultSetWrapper extends JdbcWrapper {

  private final ConnectionWrapper connection;
  private final ResultSet raw;

  /** The number of the hidden last column, or 0. */
  private final int hidden;

  private @Nullable StatementWrapper owner;

  /** The owner is absent for results that pgjdbc makes itself, such as those of its metadata. */
  ResultSetWrapper(
      ConnectionWrapper connection,
      @Nullable StatementWrapper owner,
      ResultSet raw,
      boolean hidesLast)
      throws SQLException {
    super(raw, ResultSet.class);
    this.connection = connection;
    this.owner = owner;
    this.raw = raw;
    this.hidden = hidesLast ? raw.getMetaData().getColumnCount() : 0;
  }

  public @Nullable Statement getStatement() throws SQLException {
    Statement statement = raw.getStatement();
    if (owner == null && statement != null) {
      owner = new StatementWrapper(connection, statement, Statement.class);
    }
    return owner == null ? null : owner.as(Statement.class);
  }

  public ResultSetMetaData getMetaData() throws SQLException {
    ResultSetMetaData columns = raw.getMetaData();
    return hidden == 0 ? columns : new MetaDataWrapper(columns).as(ResultSetMetaData.class);
  }

  public int findColumn(String label) throws SQLException {
    int index = raw.findColumn(label);
    if (index == hidden) {
      throw ResultErrors.noSuchColumn(label);
    }
    return index;
  }

  public void insertRow() throws SQLException {
    change(raw::insertRow);
  }

  public void updateRow() throws SQLException {
    change(raw::updateRow);
  }

  public void deleteRow() throws SQLException {
    change(raw::deleteRow);
  }

  public void close() throws SQLException {
    raw.close();
    if (owner != null) {
      owner.resultClosed();
    }
  }

  boolean standsFor(ResultSet rows) {
    return raw == rows;
  }

  @Override
  @Nullable Object forward(Method method, @Nullable Object[] arguments) throws SQLException {
    if (hidden > 0 && method.getName().startsWith("get")) {
      checkColumn(arguments);
    }
    return super.forward(method, arguments);
  }

  @Override
  @Nullable Object seal(@Nullable Object value) throws SQLException {
    return connection.seal(value);
  }

  /** pgjdbc writes and sends the SQL itself. */
  private void change(ClientRequest.Action change) throws SQLException {
    connection.link().request(Unplanned.ROW_CHANGE, change);
  }

  private void checkColumn(@Nullable Object[] arguments) throws SQLException {
    if (arguments.length > 0 && arguments[0] instanceof String label) {
      findColumn(label);
    } else if (arguments.length > 0 && arguments[0] instanceof Integer index && index >= hidden) {
      throw ResultErrors.columnOutOfRange(index, hidden - 1);
    }
  }

  final class MetaDataWrapper extends JdbcWrapper {
    MetaDataWrapper(ResultSetMetaData columns) {
      super(columns, ResultSetMetaData.class, PGResultSetMetaData.class);
    }

    public int getColumnCount() {
      return hidden - 1;
    }

    @Override
    @Nullable Object forward(Method method, @Nullable Object[] arguments) throws SQLException {
      checkColumn(arguments);
      return super.forward(method, arguments);
    }

    @Override
    @Nullable Object seal(@Nullable Object value) {
      return value;
    }
  }
}
