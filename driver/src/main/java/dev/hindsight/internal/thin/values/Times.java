package dev.hindsight.internal.thin.values;

import dev.hindsight.internal.thin.message.Frame;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Calendar;
import java.util.Locale;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.TimestampUtils;

/** Reads and writes times with pgjdbc's own parser and printer. Not thread-safe. */
public final class Times {
  /** The offset that ends a zoned value's text, before any era. */
  private static final Pattern OFFSET = Pattern.compile(":\\d\\d(\\.\\d+)?[+-]\\d\\d");

  private static final DateTimeFormatter ZONED_TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendOffset("+HH:mm:ss", "+00")
          .toFormatter(Locale.ROOT);

  private final TimestampUtils pgjdbc = new TimestampUtils(false, TimeZone::getDefault);

  public Date date(String text, @Nullable Calendar calendar) throws SQLException {
    return pgjdbc.toDate(calendar, text);
  }

  public Time time(String text, @Nullable Calendar calendar) throws SQLException {
    return pgjdbc.toTime(calendar, text);
  }

  public Timestamp timestamp(Frame.Column column, String text, @Nullable Calendar calendar)
      throws SQLException {
    Timestamp stamp = pgjdbc.toTimestamp(calendar, text);
    if (column.sqlType() == Types.TIME) {
      int nanos = stamp.getNanos();
      stamp.setTime(time(text, calendar).getTime());
      stamp.setNanos(nanos);
    }
    return stamp;
  }

  /** The value as a java.time class, or null if the column's type does not convert to it. */
  @Nullable Object asJavaTime(Frame.Column column, String text, Class<?> wanted)
      throws SQLException {
    boolean zoned = OFFSET.matcher(text).find();
    boolean stamp = column.sqlType() == Types.TIMESTAMP;
    boolean time = column.sqlType() == Types.TIME;
    if (wanted == LocalDate.class && (column.sqlType() == Types.DATE || (stamp && !zoned))) {
      return pgjdbc.toLocalDateTime(text).toLocalDate();
    } else if (wanted == LocalDateTime.class && stamp && !zoned) {
      return pgjdbc.toLocalDateTime(text);
    } else if (wanted == LocalTime.class && time && !zoned) {
      return pgjdbc.toLocalTime(text);
    } else if (wanted == OffsetTime.class && time && zoned) {
      return offsetTime(text);
    } else if (wanted == OffsetDateTime.class && (stamp || (time && zoned))) {
      OffsetDateTime value = pgjdbc.toOffsetDateTime(text);
      return time || text.endsWith("infinity")
          ? value
          : value.withOffsetSameInstant(ZoneOffset.UTC);
    }
    return null;
  }

  /** The oldest pgjdbc has no parser for these. */
  private static OffsetTime offsetTime(String text) {
    return text.startsWith("24:") ? OffsetTime.MAX : OffsetTime.parse(text, ZONED_TIME);
  }

  /** Prints a date, a time or a timestamp with the calendar's offset, as pgjdbc binds one. */
  String print(java.util.Date value, @Nullable Calendar calendar) {
    if (value instanceof Timestamp stamp) {
      return pgjdbc.toString(calendar, stamp);
    }
    return value instanceof Time time
        ? pgjdbc.toString(calendar, time)
        : pgjdbc.toString(calendar, (Date) value);
  }

  TimestampUtils pgjdbc() {
    return pgjdbc;
  }
}
