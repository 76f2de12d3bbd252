package dev.hindsight.internal.thin;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.ClientStatement;
import dev.hindsight.internal.thin.message.Parameter;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinRequest;
import dev.hindsight.internal.thin.message.ThinRequest.Expect;
import dev.hindsight.internal.thin.values.ParameterValues;
import dev.hindsight.internal.thin.values.Streams;
import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Date;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A prepared statement. Its text goes with each execution, and the server's pgjdbc caches the plan.
 */
class ThinPrepared extends ThinStatement {
  /** A bound on the list's growth. pgjdbc checks a position against the statement when it runs. */
  private static final int MAX_POSITION = 1 << 20;

  private final ClientStatement statement;
  private final List<Parameter> parameters = new ArrayList<>();
  private List<List<Parameter>> batch = new ArrayList<>();

  ThinPrepared(
      Class<? extends PreparedStatement> type,
      ThinConnection connection,
      ClientStatement statement,
      ResultKind kind) {
    super(type, connection, kind);
    this.statement = statement;
  }

  @Override
  @Nullable Object undeclared(Method method, @Nullable Object[] arguments) throws SQLException {

    if (method.getName().matches("execute.*|addBatch")) {
      throw Problem.WRONG_OBJECT.exception("A prepared statement cannot be given other text.");
    }
    return super.undeclared(method, arguments);
  }

  public final boolean execute() throws SQLException {
    return run(statement, parameters, Expect.ANYTHING);
  }

  public final @Nullable ResultSet executeQuery() throws SQLException {
    run(statement, parameters, Expect.ROWS);
    return getResultSet();
  }

  public long executeLargeUpdate() throws SQLException {
    run(statement, parameters, Expect.COUNT);
    return getLargeUpdateCount();
  }

  public final int executeUpdate() throws SQLException {
    return narrow(executeLargeUpdate());
  }

  public final void addBatch() {
    batch.add(List.copyOf(parameters));
  }

  @Override
  final @Nullable ThinRequest takeBatch() {
    List<List<Parameter>> taken = batch;
    batch = new ArrayList<>();
    return taken.isEmpty() ? null : new ThinRequest.Batch(statement, taken, getQueryTimeout());
  }

  /** Ignored, as by pgjdbc, which expands a prepared statement's escapes when it is made. */
  public final void setEscapeProcessing(boolean on) {}

  public final @Nullable ResultSetMetaData getMetaData() throws SQLException {
    ThinResultSet rows = currentRows();
    if (rows != null && !rows.isClosed()) {
      return rows.getMetaData();
    }
    List<ThinReply.ColumnFacts> columns = describe().columns();
    return columns == null
        ? null
        : new ColumnMetadata(
                columns.stream().map(ThinReply.ColumnFacts::column).toList(), () -> columns)
            .as(ResultSetMetaData.class);
  }

  public final ParameterMetaData getParameterMetaData() throws SQLException {
    return new ParameterMetadata(describe().parameters()).as(ParameterMetaData.class);
  }

  public final void clearParameters() {
    parameters.clear();
  }

  public final void setNull(int position, int type) throws SQLException {
    setNull(position, type, null);
  }

  public final void setNull(int position, int type, @Nullable String typeName) throws SQLException {
    bind(position, new Parameter.Null(type, typeName));
  }

  public final void setBoolean(int position, boolean value) throws SQLException {
    set(position, value, Types.BOOLEAN);
  }

  public final void setByte(int position, byte value) throws SQLException {
    set(position, value, Types.TINYINT);
  }

  public final void setShort(int position, short value) throws SQLException {
    set(position, value, Types.SMALLINT);
  }

  public final void setInt(int position, int value) throws SQLException {
    set(position, value, Types.INTEGER);
  }

  public final void setLong(int position, long value) throws SQLException {
    set(position, value, Types.BIGINT);
  }

  public final void setFloat(int position, float value) throws SQLException {
    set(position, value, Types.REAL);
  }

  public final void setDouble(int position, double value) throws SQLException {
    set(position, value, Types.DOUBLE);
  }

  public final void setBigDecimal(int position, @Nullable BigDecimal value) throws SQLException {
    set(position, value, Types.NUMERIC);
  }

  public final void setString(int position, @Nullable String value) throws SQLException {
    set(position, value, Types.VARCHAR);
  }

  public final void setBytes(int position, byte @Nullable [] value) throws SQLException {
    set(position, value, Types.VARBINARY);
  }

  public final void setArray(int position, @Nullable Array value) throws SQLException {
    set(position, value, Types.ARRAY);
  }

  public final void setSQLXML(int position, @Nullable SQLXML value) throws SQLException {
    set(position, value, Types.SQLXML);
  }

  public final void setObject(int position, @Nullable Object value) throws SQLException {
    set(position, value, Types.OTHER);
  }

  public final void setObject(int position, @Nullable Object value, int type) throws SQLException {
    setObject(position, value, type, -1);
  }

  public final void setObject(int position, @Nullable Object value, int type, int scale)
      throws SQLException {
    bind(position, ParameterValues.cast(value, type, scale));
  }

  public final void setDate(int position, @Nullable Date value) throws SQLException {
    set(position, value, Types.DATE);
  }

  public final void setDate(int position, @Nullable Date value, @Nullable Calendar calendar)
      throws SQLException {
    setTime(position, value, calendar, Types.DATE);
  }

  public final void setTime(int position, @Nullable Time value) throws SQLException {
    set(position, value, Types.TIME);
  }

  public final void setTime(int position, @Nullable Time value, @Nullable Calendar calendar)
      throws SQLException {
    setTime(position, value, calendar, Types.TIME);
  }

  public final void setTimestamp(int position, @Nullable Timestamp value) throws SQLException {
    set(position, value, Types.TIMESTAMP);
  }

  public final void setTimestamp(
      int position, @Nullable Timestamp value, @Nullable Calendar calendar) throws SQLException {
    setTime(position, value, calendar, Types.TIMESTAMP);
  }

  public final void setBinaryStream(int position, @Nullable InputStream stream)
      throws SQLException {
    setBinaryStream(position, stream, Streams.ALL);
  }

  public final void setBinaryStream(int position, @Nullable InputStream stream, int length)
      throws SQLException {
    setBinaryStream(position, stream, (long) length);
  }

  public final void setBinaryStream(int position, @Nullable InputStream stream, long length)
      throws SQLException {
    byte[] bytes = stream == null ? null : Streams.bytes(stream, length);
    if (bytes != null && length != Streams.ALL && bytes.length != length) {
      throw Problem.INVALID_ARGUMENT.exception(
          "The stream ended after " + bytes.length + " of " + length + " bytes.");
    }
    set(position, bytes, Types.VARBINARY);
  }

  public final void setAsciiStream(int position, @Nullable InputStream stream, int length)
      throws SQLException {
    set(
        position,
        stream == null ? null : new String(Streams.bytes(stream, length), US_ASCII),
        Types.VARCHAR);
  }

  public final void setCharacterStream(int position, @Nullable Reader reader) throws SQLException {
    setCharacterStream(position, reader, Streams.ALL);
  }

  public final void setCharacterStream(int position, @Nullable Reader reader, int length)
      throws SQLException {
    setCharacterStream(position, reader, (long) length);
  }

  public final void setCharacterStream(int position, @Nullable Reader reader, long length)
      throws SQLException {
    set(position, reader == null ? null : Streams.text(reader, length), Types.VARCHAR);
  }

  @Override
  public final String toString() {
    return statement.sql();
  }

  private void setTime(
      int position, java.util.@Nullable Date value, @Nullable Calendar calendar, int type)
      throws SQLException {
    bind(
        position,
        value == null ? new Parameter.Null(type, null) : ParameterValues.time(value, calendar));
  }

  private void set(int position, @Nullable Object value, int nullType) throws SQLException {
    bind(position, value == null ? new Parameter.Null(nullType, null) : ParameterValues.of(value));
  }

  private void bind(int position, Parameter parameter) throws SQLException {
    checkPosition(position);
    while (parameters.size() < position) {
      parameters.add(new Parameter.Unset());
    }
    parameters.set(position - 1, parameter);
  }

  static void checkPosition(int position) throws SQLException {
    if (position < 1 || position > MAX_POSITION) {
      throw Problem.INVALID_ARGUMENT.exception("There is no parameter " + position + ".");
    }
  }

  private ThinReply.Description describe() throws SQLException {
    return connection
        .server()
        .send(
            new ThinRequest.Describe(statement, parameters), warnings, ThinReply.Description.class);
  }
}
