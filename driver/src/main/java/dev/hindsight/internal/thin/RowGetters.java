package dev.hindsight.internal.thin;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.values.Cells;
import dev.hindsight.internal.thin.values.Numbers;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Array;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Calendar;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The getters of a result set that take a column's number. */
abstract class RowGetters extends Facade {
  final ThinConnection connection;
  final Rows rows;
  private final Cells cells;

  private boolean wasNull;
  private Map.@Nullable Entry<String, ResultSet> lastCursor;

  RowGetters(ThinConnection connection, Rows rows) {
    super(ResultSet.class);
    this.connection = connection;
    this.rows = rows;
    cells = new Cells(connection.objects());
  }

  public final boolean wasNull() {
    return wasNull;
  }

  public final @Nullable String getString(int column) throws SQLException {
    @Nullable String[] row = rows.current();
    at(rows.columns(), column);
    wasNull = row[column - 1] == null;
    return row[column - 1];
  }

  public final boolean getBoolean(int column) throws SQLException {
    String text = getString(column);
    return text != null && Numbers.truth(text);
  }

  public final byte getByte(int column) throws SQLException {
    // pgjdbc reads blank text as zero here, though in no other getter.
    return requireNonNullElse(getString(column), "").isBlank()
        ? 0
        : (byte) whole(column, Byte.SIZE);
  }

  public final short getShort(int column) throws SQLException {
    return (short) whole(column, Short.SIZE);
  }

  public final int getInt(int column) throws SQLException {
    return (int) whole(column, Integer.SIZE);
  }

  public final long getLong(int column) throws SQLException {
    return whole(column, Long.SIZE);
  }

  public final float getFloat(int column) throws SQLException {
    String text = getString(column);
    return text == null ? 0 : Numbers.toFloat(text);
  }

  public final double getDouble(int column) throws SQLException {
    String text = getString(column);
    return text == null ? 0 : Numbers.toDouble(text);
  }

  public final @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
    return read(column, (type, text) -> Numbers.decimal(text));
  }

  public final @Nullable BigDecimal getBigDecimal(int column, int scale) throws SQLException {
    return read(
        column, (type, text) -> Numbers.decimal(text).setScale(scale, RoundingMode.HALF_EVEN));
  }

  public final byte @Nullable [] getBytes(int column) throws SQLException {
    return read(column, Cells::bytes);
  }

  public final @Nullable Date getDate(int column) throws SQLException {
    return getDate(column, null);
  }

  public final @Nullable Date getDate(int column, @Nullable Calendar calendar) throws SQLException {
    return read(column, (type, text) -> cells.times().date(text, calendar));
  }

  public final @Nullable Time getTime(int column) throws SQLException {
    return getTime(column, null);
  }

  public final @Nullable Time getTime(int column, @Nullable Calendar calendar) throws SQLException {
    return read(column, (type, text) -> cells.times().time(text, calendar));
  }

  public final @Nullable Timestamp getTimestamp(int column) throws SQLException {
    return getTimestamp(column, null);
  }

  public final @Nullable Timestamp getTimestamp(int column, @Nullable Calendar calendar)
      throws SQLException {
    return read(column, (type, text) -> cells.times().timestamp(type, text, calendar));
  }

  public final @Nullable InputStream getBinaryStream(int column) throws SQLException {
    return read(column, (type, text) -> new ByteArrayInputStream(Cells.bytes(type, text)));
  }

  public final @Nullable InputStream getAsciiStream(int column) throws SQLException {
    return read(column, (type, text) -> new ByteArrayInputStream(text.getBytes(US_ASCII)));
  }

  public final @Nullable Reader getCharacterStream(int column) throws SQLException {
    return read(column, (type, text) -> new StringReader(text));
  }

  public final @Nullable Array getArray(int column) throws SQLException {
    return read(column, cells::array);
  }

  public final @Nullable SQLXML getSQLXML(int column) throws SQLException {
    return read(column, (type, text) -> connection.objects().xml(text));
  }

  public final @Nullable Object getObject(int column) throws SQLException {
    return read(
        column,
        (type, text) ->
            type.sqlType() == Types.REF_CURSOR ? cursor(text) : cells.object(type, text));
  }

  public final @Nullable Object getObject(int column, @Nullable Map<String, Class<?>> map)
      throws SQLException {
    connection.setTypeMap(requireNonNullElse(map, Map.of()));
    return getObject(column);
  }

  public final <T> @Nullable T getObject(int column, Class<T> wanted) throws SQLException {
    String text = getString(column);
    Frame.Column type = at(rows.columns(), column);
    return wanted == ResultSet.class && type.sqlType() == Types.REF_CURSOR
        ? wanted.cast(getObject(column))
        : cells.object(type, text, wanted);
  }

  private interface Conversion<T> {
    T of(Frame.Column type, String text) throws SQLException;
  }

  private <T> @Nullable T read(int column, Conversion<T> conversion) throws SQLException {
    String text = getString(column);
    return text == null ? null : conversion.of(rows.columns().get(column - 1), text);
  }

  private long whole(int column, int bits) throws SQLException {
    String text = getString(column);
    return text == null ? 0 : Numbers.whole(text, bits);
  }

  /** A cursor can be fetched only once, so the latest is kept for a getter that is called again. */
  private ResultSet cursor(String name) throws SQLException {
    if (lastCursor == null || !lastCursor.getKey().equals(name)) {
      String cursor = connection.escapeIdentifier(name);
      lastCursor =
          Map.entry(name, connection.createStatement().executeQuery("FETCH ALL IN " + cursor));
      connection.run("CLOSE " + cursor);
    }
    return lastCursor.getValue();
  }
}
