package dev.hindsight.internal.thin;

import static java.nio.charset.StandardCharsets.US_ASCII;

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
import java.sql.Date;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A prepared statement. Its text goes with each execution, and the server's pgjdbc caches the plan.
 */
class ThinPrepared extends ThinStatement {
  /** A bound on the list's growth. pgjdbc checks a position against the statement when it runs. */
  private static final int MAX_POSITION = 1 << 20;

  /** The setters that take one value, and the type of the NULL that each binds. */
  private static final Map<String, Integer> SETTERS =
      Map.ofEntries(
          Map.entry("setBoolean", Types.BOOLEAN),
          Map.entry("setByte", Types.TINYINT),
          Map.entry("setShort", Types.SMALLINT),
          Map.entry("setInt", Types.INTEGER),
          Map.entry("setLong", Types.BIGINT),
          Map.entry("setFloat", Types.REAL),
          Map.entry("setDouble", Types.DOUBLE),
          Map.entry("setBigDecimal", Types.NUMERIC),
          Map.entry("setString", Types.VARCHAR),
          Map.entry("setBytes", Types.VARBINARY),
          Map.entry("setDate", Types.DATE),
          Map.entry("setTime", Types.TIME),
          Map.entry("setTimestamp", Types.TIMESTAMP),
          Map.entry("setArray", Types.ARRAY),
          Map.entry("setSQLXML", Types.SQLXML),
          Map.entry("setObject", Types.OTHER));

  private final ClientStatement command;
  private final List<Parameter> parameters = new ArrayList<>();
  private List<List<Parameter>> batch = new ArrayList<>();

  ThinPrepared(
      Class<? extends PreparedStatement> type,
      ThinConnection connection,
      ClientStatement command,
      ResultKind kind) {
    super(type, connection, kind);
    this.command = command;
  }

  @Override
  @Nullable Object undeclared(Method method, @Nullable Object[] arguments) throws SQLException {
    Integer nullType = SETTERS.get(method.getName());
    if (nullType != null && arguments.length == 2 && arguments[0] instanceof Integer position) {
      set(position, arguments[1], nullType);
      return null;
    }
    if (method.getName().matches("execute.*|addBatch")) {
      throw new SQLException("A prepared statement cannot be given other text.", "42809");
    }
    return super.undeclared(method, arguments);
  }

  public final boolean execute() throws SQLException {
    return run(command, parameters, Expect.ANYTHING);
  }

  public final @Nullable ResultSet executeQuery() throws SQLException {
    run(command, parameters, Expect.ROWS);
    return getResultSet();
  }

  public long executeLargeUpdate() throws SQLException {
    run(command, parameters, Expect.COUNT);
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
    return taken.isEmpty() ? null : new ThinRequest.Batch(command, taken, getQueryTimeout());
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

  public final void setObject(int position, @Nullable Object value, int type) throws SQLException {
    setObject(position, value, type, -1);
  }

  public final void setObject(int position, @Nullable Object value, int type, int scale)
      throws SQLException {
    bind(position, ParameterValues.cast(value, type, scale));
  }

  public final void setDate(int position, @Nullable Date value, @Nullable Calendar calendar)
      throws SQLException {
    setTime(position, value, calendar, Types.DATE);
  }

  public final void setTime(int position, @Nullable Time value, @Nullable Calendar calendar)
      throws SQLException {
    setTime(position, value, calendar, Types.TIME);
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
      throw new SQLException(
          "The stream ended after " + bytes.length + " of " + length + " bytes.", "22023");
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
    return command.sql();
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
      throw new SQLException("There is no parameter " + position + ".", "22023");
    }
  }

  private ThinReply.Description describe() throws SQLException {
    return connection
        .link()
        .send(new ThinRequest.Describe(command, parameters), warnings, ThinReply.Description.class);
  }
}
