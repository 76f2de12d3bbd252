package dev.hindsight.internal.thin.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.Parameter;
import java.io.InputStream;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.TimestampUtils;
import org.postgresql.util.HStoreConverter;
import org.postgresql.util.PGTime;
import org.postgresql.util.PGTimestamp;
import org.postgresql.util.PGobject;

/** Turns what an application binds into a parameter for the wire. */
public final class ParameterValues {
  private static final Set<Class<?>> SENT_AS_THEY_ARE =
      Set.of(
          String.class,
          Boolean.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigDecimal.class,
          UUID.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetTime.class,
          OffsetDateTime.class);

  private static final Map<Class<?>, String> ELEMENT_TYPES =
      Map.ofEntries(
          Map.entry(String.class, "varchar"),
          Map.entry(Boolean.class, "bool"),
          Map.entry(Short.class, "int2"),
          Map.entry(Integer.class, "int4"),
          Map.entry(Long.class, "int8"),
          Map.entry(Float.class, "float4"),
          Map.entry(Double.class, "float8"),
          Map.entry(BigDecimal.class, "numeric"),
          Map.entry(byte[].class, "bytea"),
          Map.entry(UUID.class, "uuid"),
          Map.entry(Date.class, "date"),
          Map.entry(Time.class, "timetz"),
          Map.entry(Timestamp.class, "timestamptz"));

  private ParameterValues() {}

  /** Binds a value as the type that its class implies. */
  public static Parameter of(@Nullable Object value) throws SQLException {
    if (value == null) {
      return new Parameter.Null(Types.OTHER, null);
    }
    Object simple = simple(value);
    if (value instanceof Float real) {
      return real(real);
    } else if (simple != null) {
      return new Parameter.Value(simple);
    } else if (value instanceof Date || value instanceof Time || value instanceof Timestamp) {
      return time((java.util.Date) value, null);
    } else if (value instanceof PGobject object) {
      return new Parameter.Typed(requireNonNullElse(object.getType(), ""), object.getValue());
    } else if (value instanceof Array array) {
      return new Parameter.Typed(array.getBaseTypeName() + "[]", array.toString());
    } else if (value instanceof SQLXML xml) {
      return new Parameter.Typed("xml", xml.getString());
    } else if (value instanceof Map<?, ?> map) {
      return new Parameter.Typed("hstore", HStoreConverter.toString(map));
    } else if (value instanceof Number number) {
      return new Parameter.Typed("numeric", number.toString());
    } else if (value instanceof Blob || value instanceof Clob) {
      throw largeObjects();
    } else if (value.getClass().isArray()) {
      return array(value);
    }
    throw unbindable(value);
  }

  /** Binds a value as a type from {@link Types}. */
  public static Parameter cast(@Nullable Object value, int sqlType, int scale) throws SQLException {
    if (value == null) {
      return new Parameter.Null(sqlType, null);
    }
    return switch (sqlType) {
      case Types.BLOB, Types.CLOB -> throw largeObjects();
      case Types.ARRAY, Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY -> of(value);
      case Types.REAL -> real(value instanceof Number number ? number.floatValue() : scalar(value));
      case Types.SQLXML ->
          value instanceof SQLXML ? of(value) : new Parameter.Typed("xml", value.toString());
      case Types.DATE, Types.TIME, Types.TIMESTAMP ->
          value instanceof Temporal
              ? new Parameter.Cast(scalar(value), sqlType, scale)
              : time(asSqlTime(value, sqlType), null);
      case Types.TIMESTAMP_WITH_TIMEZONE ->
          value instanceof PGTimestamp
              ? of(value)
              : new Parameter.Cast(scalar(value), sqlType, scale);
      case Types.OTHER ->
          value instanceof PGobject || value instanceof Map
              ? of(value)
              : new Parameter.Cast(scalar(value), sqlType, scale);
      default ->
          value instanceof InputStream stream
              ? new Parameter.Cast(
                  new String(Streams.bytes(stream, Streams.ALL), UTF_8), sqlType, scale)
              : new Parameter.Cast(scalar(value), sqlType, scale);
    };
  }

  /** Binds a date, a time or a timestamp as text with an offset, and lets PostgreSQL type it. */
  public static Parameter time(java.util.Date value, @Nullable Calendar calendar) {
    Times times = new Times();
    if (value instanceof PGTimestamp stamp) {
      return zonedBy(stamp.getCalendar(), "timestamp", value, calendar, times);
    }
    if (value instanceof PGTime time) {
      return zonedBy(time.getCalendar(), "time", value, calendar, times);
    }
    return new Parameter.Cast(times.print(value, calendar), Types.OTHER, -1);
  }

  public static SQLException largeObjects() {
    return Problem.NOT_SUPPORTED.exception(
        "The thin driver has no large objects. Use bytea or text, or the functions lo_get and lo_from_bytea.");
  }

  /** The server's pgjdbc sends text, and would make it a float8, which equals no stored real. */
  private static Parameter real(Object value) {
    return new Parameter.Typed("float4", value.toString());
  }

  private static Parameter zonedBy(
      @Nullable Calendar own,
      String type,
      java.util.Date value,
      @Nullable Calendar given,
      Times times) {
    return own == null
        ? new Parameter.Typed(type, times.print(value, given))
        : new Parameter.Typed(type + "tz", times.print(value, own));
  }

  /** The java.sql class for the type. Text is read here, so that the client's zone applies. */
  @SuppressWarnings("JavaUtilDate") // The application bound one.
  private static java.util.Date asSqlTime(Object value, int sqlType) throws SQLException {
    if (value instanceof java.util.Date date) {
      return switch (sqlType) {
        case Types.DATE -> new Date(date.getTime());
        case Types.TIME -> date instanceof Time ? date : new Time(date.getTime());
        default -> date instanceof Timestamp ? date : new Timestamp(date.getTime());
      };
    }
    TimestampUtils parser = new Times().pgjdbc();
    return switch (sqlType) {
      case Types.DATE -> parser.toDate(null, value.toString());
      case Types.TIME -> parser.toTime(null, value.toString());
      default -> parser.toTimestamp(null, value.toString());
    };
  }

  private static Object scalar(Object value) {
    Object simple = simple(value);
    return simple == null ? value.toString() : simple;
  }

  private static @Nullable Object simple(Object value) {
    if (value instanceof byte[] bytes) {
      return ByteString.copyFrom(bytes);
    } else if (value instanceof Byte small) {
      return small.shortValue();
    } else if (value instanceof Character letter) {
      return letter.toString();
    } else if (value instanceof BigInteger big) {
      return new BigDecimal(big);
    }
    return SENT_AS_THEY_ARE.contains(value.getClass()) ? value : null;
  }

  private static Parameter array(Object elements) throws SQLException {
    Class<?> element = elements.getClass();
    while (element.isArray() && element != byte[].class) {
      element = element.getComponentType();
    }
    String type = ELEMENT_TYPES.get(MethodType.methodType(element).wrap().returnType());
    if (type == null) {
      throw unbindable(elements);
    }
    return new Parameter.Typed(type + "[]", ArrayLiteral.of(elements, type));
  }

  private static SQLException unbindable(Object value) {
    return Problem.INCONVERTIBLE_PARAMETER.exception(
        "No SQL type is known for a %s. Pass setObject a type from java.sql.Types."
            .formatted(value.getClass().getTypeName()));
  }
}
