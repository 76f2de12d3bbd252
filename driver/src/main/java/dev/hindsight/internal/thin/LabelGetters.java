package dev.hindsight.internal.thin;

import dev.hindsight.internal.error.Problem;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The getters of a result set that take a column's label. */
abstract class LabelGetters extends RowGetters {
  private final Map<String, Integer> numbers = new HashMap<>();

  LabelGetters(ThinConnection connection, Rows rows) {
    super(connection, rows);
  }

  public final int findColumn(String label) throws SQLException {
    if (numbers.isEmpty()) {
      for (int i = 0; i < rows.columns().size(); i++) {
        numbers.putIfAbsent(rows.columns().get(i).label().toLowerCase(Locale.ROOT), i + 1);
      }
    }
    Integer number = numbers.get(label.toLowerCase(Locale.ROOT));
    if (number == null) {
      throw Problem.NO_SUCH_COLUMN.exception("The result has no column \"" + label + "\".");
    }
    return number;
  }

  public final @Nullable String getString(String label) throws SQLException {
    return getString(findColumn(label));
  }

  public final boolean getBoolean(String label) throws SQLException {
    return getBoolean(findColumn(label));
  }

  public final byte getByte(String label) throws SQLException {
    return getByte(findColumn(label));
  }

  public final short getShort(String label) throws SQLException {
    return getShort(findColumn(label));
  }

  public final int getInt(String label) throws SQLException {
    return getInt(findColumn(label));
  }

  public final long getLong(String label) throws SQLException {
    return getLong(findColumn(label));
  }

  public final float getFloat(String label) throws SQLException {
    return getFloat(findColumn(label));
  }

  public final double getDouble(String label) throws SQLException {
    return getDouble(findColumn(label));
  }

  public final @Nullable BigDecimal getBigDecimal(String label) throws SQLException {
    return getBigDecimal(findColumn(label));
  }

  public final @Nullable BigDecimal getBigDecimal(String label, int scale) throws SQLException {
    return getBigDecimal(findColumn(label), scale);
  }

  public final byte @Nullable [] getBytes(String label) throws SQLException {
    return getBytes(findColumn(label));
  }

  public final @Nullable Date getDate(String label) throws SQLException {
    return getDate(findColumn(label));
  }

  public final @Nullable Date getDate(String label, @Nullable Calendar calendar)
      throws SQLException {
    return getDate(findColumn(label), calendar);
  }

  public final @Nullable Time getTime(String label) throws SQLException {
    return getTime(findColumn(label));
  }

  public final @Nullable Time getTime(String label, @Nullable Calendar calendar)
      throws SQLException {
    return getTime(findColumn(label), calendar);
  }

  public final @Nullable Timestamp getTimestamp(String label) throws SQLException {
    return getTimestamp(findColumn(label));
  }

  public final @Nullable Timestamp getTimestamp(String label, @Nullable Calendar calendar)
      throws SQLException {
    return getTimestamp(findColumn(label), calendar);
  }

  public final @Nullable InputStream getBinaryStream(String label) throws SQLException {
    return getBinaryStream(findColumn(label));
  }

  public final @Nullable InputStream getAsciiStream(String label) throws SQLException {
    return getAsciiStream(findColumn(label));
  }

  public final @Nullable Reader getCharacterStream(String label) throws SQLException {
    return getCharacterStream(findColumn(label));
  }

  public final @Nullable Array getArray(String label) throws SQLException {
    return getArray(findColumn(label));
  }

  public final @Nullable SQLXML getSQLXML(String label) throws SQLException {
    return getSQLXML(findColumn(label));
  }

  public final @Nullable Object getObject(String label) throws SQLException {
    return getObject(findColumn(label));
  }

  public final @Nullable Object getObject(String label, @Nullable Map<String, Class<?>> map)
      throws SQLException {
    return getObject(findColumn(label), map);
  }

  public final <T> @Nullable T getObject(String label, Class<T> wanted) throws SQLException {
    return getObject(findColumn(label), wanted);
  }
}
