package dev.hindsight.internal.thin.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.Frame;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.sql.Array;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.Calendar;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.HStoreConverter;
import org.postgresql.util.PGbytea;
import org.postgresql.util.PGobject;

/** Turns a cell's text into the object that pgjdbc would give for it. Not thread-safe. */
public final class Cells {
  /** For each class that getObject can be asked for, the JDBC types that convert to it. */
  private static final Map<Class<?>, Set<Integer>> SOURCES =
      Map.ofEntries(
          Map.entry(String.class, Set.of(Types.CHAR, Types.VARCHAR)),
          Map.entry(Boolean.class, Set.of(Types.BIT, Types.BOOLEAN)),
          Map.entry(Short.class, Set.of(Types.SMALLINT)),
          Map.entry(Integer.class, Set.of(Types.SMALLINT, Types.INTEGER)),
          Map.entry(Long.class, Set.of(Types.BIGINT)),
          Map.entry(BigInteger.class, Set.of(Types.BIGINT)),
          Map.entry(BigDecimal.class, Set.of(Types.NUMERIC)),
          Map.entry(Float.class, Set.of(Types.REAL)),
          Map.entry(Double.class, Set.of(Types.DOUBLE)),
          Map.entry(byte[].class, Set.of(Types.BINARY)),
          Map.entry(Date.class, Set.of(Types.DATE)),
          Map.entry(Time.class, Set.of(Types.TIME)),
          Map.entry(Timestamp.class, Set.of(Types.TIMESTAMP)),
          Map.entry(Calendar.class, Set.of(Types.TIMESTAMP)),
          Map.entry(java.util.Date.class, Set.of(Types.TIMESTAMP)),
          Map.entry(Array.class, Set.of(Types.ARRAY)),
          Map.entry(SQLXML.class, Set.of(Types.SQLXML)));

  private final PgjdbcObjects objects;
  private @Nullable Times times;

  public Cells(PgjdbcObjects objects) {
    this.objects = objects;
  }

  /** Made on first use, since most results hold no time. */
  public Times times() {
    if (times == null) {
      times = new Times();
    }
    return times;
  }

  public static byte[] bytes(Frame.Column column, String text) throws SQLException {
    byte[] bytes = text.getBytes(UTF_8);
    return column.sqlType() == Types.BINARY ? PGbytea.toBytes(bytes) : bytes;
  }

  public Array array(Frame.Column column, String text) throws SQLException {
    if (column.sqlType() != Types.ARRAY) {
      throw inconvertible(column, Array.class);
    }
    return objects.array(requireNonNull(column.valueType()), column.valueSqlType(), text);
  }

  public Object object(Frame.Column column, String text) throws SQLException {
    return switch (column.sqlType()) {
      case Types.CHAR, Types.VARCHAR -> text;
      case Types.BIT, Types.BOOLEAN ->
          text.length() == 1 ? Numbers.truth(text) : objects.object("bit", text);
      case Types.SMALLINT, Types.INTEGER -> (int) Numbers.whole(text, Integer.SIZE);
      case Types.BIGINT -> Numbers.whole(text, Long.SIZE);
      case Types.NUMERIC -> Numbers.numeric(text);
      case Types.REAL -> Numbers.toFloat(text);
      case Types.DOUBLE -> Numbers.toDouble(text);
      case Types.DATE -> times().date(text, null);
      case Types.TIME -> times().time(text, null);
      case Types.TIMESTAMP -> times().timestamp(column, text, null);
      case Types.BINARY -> bytes(column, text);
      case Types.ARRAY -> array(column, text);
      case Types.SQLXML -> objects.xml(text);
      default -> other(requireNonNullElse(column.valueType(), "unknown"), text);
    };
  }

  public <T> @Nullable T object(Frame.Column column, @Nullable String text, Class<T> wanted)
      throws SQLException {
    Set<Integer> sources = SOURCES.get(wanted);
    if (sources != null && !sources.contains(column.sqlType())) {
      throw inconvertible(column, wanted);
    }
    if (text == null) {
      return null;
    }
    Object value = convert(column, text, wanted);
    if (!wanted.isInstance(value)) {
      throw inconvertible(column, wanted);
    }
    return wanted.cast(value);
  }

  @SuppressWarnings("JavaUtilDate") // The caller asked for one.
  private @Nullable Object convert(Frame.Column column, String text, Class<?> wanted)
      throws SQLException {
    if (wanted.getPackageName().equals("java.time")) {
      return times().asJavaTime(column, text, wanted);
    } else if (wanted == Short.class) {
      return (short) Numbers.whole(text, Short.SIZE);
    } else if (wanted == BigInteger.class) {
      return new BigInteger(text);
    } else if (wanted == BigDecimal.class) {
      return Numbers.decimal(text);
    } else if (wanted == java.util.Date.class) {
      return new java.util.Date(times().timestamp(column, text, null).getTime());
    } else if (wanted == Calendar.class) {
      return new Calendar.Builder().setInstant(times().timestamp(column, text, null)).build();
    } else if (wanted == InetAddress.class) {
      return address(text);
    } else if (PGobject.class.isAssignableFrom(wanted) && column.valueType() != null) {
      return objects.object(column.valueType(), text);
    }
    return object(column, text);
  }

  private Object other(String type, String text) throws SQLException {
    return switch (type) {
      case "unknown" -> text;
      case "uuid" -> UUID.fromString(text);
      case "hstore" -> HStoreConverter.fromString(text);
      default -> objects.object(type, text);
    };
  }

  private static @Nullable InetAddress address(String text) {
    try {
      // Only a literal address, so that a cell never causes a name to be looked up.
      return text.matches("(\\d+(\\.\\d+){3}|[\\p{XDigit}.]*:[\\p{XDigit}:.]+)(/\\d+)?")
          ? InetAddress.getAllByName(text.split("/", 2)[0])[0]
          : null;
    } catch (UnknownHostException e) {
      return null;
    }
  }

  private static SQLException inconvertible(Frame.Column column, Class<?> wanted) {
    Problem problem =
        wanted.getPackageName().equals("java.time") && wanted != Instant.class
            ? Problem.INCONVERTIBLE_TIME
            : Problem.INVALID_ARGUMENT;
    return problem.exception(
        "Column \"%s\" cannot be read as %s.".formatted(column.label(), wanted.getName()));
  }
}
