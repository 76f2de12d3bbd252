package dev.hindsight.thin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Pgjdbc;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLXML;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.Calendar;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of value that is read through the thin driver is what pgjdbc gives. */
@Isolated("Sets the JVM's time zone, which every new connection takes")
class TypesTest extends EveryType {
  private static final List<Class<?>> CLASSES =
      List.of(
          String.class,
          Boolean.class,
          Short.class,
          Integer.class,
          Long.class,
          BigInteger.class,
          BigDecimal.class,
          Float.class,
          Double.class,
          byte[].class,
          Date.class,
          Time.class,
          Timestamp.class,
          Calendar.class,
          java.util.Date.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetTime.class,
          OffsetDateTime.class,
          UUID.class,
          Array.class,
          SQLXML.class);

  private static final Pattern OLDEST_GETS_WRONG =
      Pattern.compile(
          "DATE '.* BC', java.time.LocalDate|TIME(TZ)? '.*\\.\\d{6}.*', getTimestamp.*");

  private static final List<String> GETTERS =
      List.of(
          "getObject",
          "getString",
          "getBoolean",
          "getByte",
          "getShort",
          "getInt",
          "getLong",
          "getFloat",
          "getDouble",
          "getBigDecimal",
          "getBytes",
          "getDate",
          "getTime",
          "getTimestamp",
          "getBinaryStream",
          "getAsciiStream",
          "getCharacterStream");

  @Test
  void everyGetterGivesWhatPgjdbcGives() throws Exception {
    compareGetters("America/New_York");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo", "GMT+05:45"})
  void everyGetterGivesWhatPgjdbcGivesInOtherZones(String zone) throws Exception {
    compareGetters(zone);
  }

  private void compareGetters(String zone) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    Statement direct = database.direct().createStatement();
    Statement thin = database.connect(FrontEnd.THIN).createStatement();
    Calendar other = Calendar.getInstance(TimeZone.getTimeZone("Australia/Adelaide"));
    Differences differences = new Differences();
    for (String value : VALUES) {
      ResultSet expected = direct.executeQuery("SELECT " + value + " AS v");
      ResultSet actual = thin.executeQuery("SELECT " + value + " AS v");
      assertThat(expected.next() && actual.next()).isTrue();
      Map<String, Read> reads = new LinkedHashMap<>();
      GETTERS.forEach(
          getter ->
              reads.put(
                  getter,
                  rows -> ResultSet.class.getMethod(getter, String.class).invoke(rows, "V")));
      CLASSES.forEach(type -> reads.put(type.getName(), rows -> rows.getObject(1, type)));
      reads.put("wasNull", ResultSet::wasNull);
      reads.put("getTimestamp in a zone", rows -> rows.getTimestamp(1, other));
      reads.put("getDate in a zone", rows -> rows.getDate(1, other));
      reads.put(
          "elements",
          rows -> rows.getObject(1) instanceof Array array ? array.getResultSet() : null);
      for (Method method : ResultSetMetaData.class.getDeclaredMethods()) {
        reads.put(
            method.getName(),
            rows ->
                method.getParameterCount() == 0
                    ? method.invoke(rows.getMetaData())
                    : method.invoke(rows.getMetaData(), 1));
      }
      if (Pgjdbc.isOldest()) {
        // It is no oracle for what it gets wrong itself. The next test has the right values.
        reads.keySet().removeIf(name -> OLDEST_GETS_WRONG.matcher(value + ", " + name).matches());
      }
      reads.forEach(
          (name, read) ->
              differences.compare(
                  value + ", " + name, () -> read.from(expected), () -> read.from(actual)));
    }
    differences.assertNone(VALUES.size() * 25);
  }

  @Test
  void datesAndTimesAreRightOnAnyPgjdbc() throws Exception {
    ResultSet row =
        database
            .connect(FrontEnd.THIN)
            .createStatement()
            .executeQuery(
                "SELECT DATE '0044-03-15 BC', DATE 'infinity', TIME '23:59:59.999999', TIMETZ '09:00:00.000001+05:30', TIMETZ '09:00-03:00:07', TIMETZ '09:00+00'");
    row.next();
    assertThat(row.getObject(1, LocalDate.class)).isEqualTo(LocalDate.of(-43, 3, 15));
    assertThat(row.getObject(2, LocalDate.class)).isEqualTo(LocalDate.MAX);
    assertThat(row.getTimestamp(3).getNanos()).isEqualTo(999_999_000);
    assertThat(row.getTimestamp(4).getNanos()).isEqualTo(1000);
    assertThat(row.getObject(4, OffsetTime.class)).hasToString("09:00:00.000001+05:30");
    assertThat(row.getObject(5, OffsetTime.class)).hasToString("09:00-03:00:07");
    assertThat(row.getObject(6, OffsetTime.class)).hasToString("09:00Z");
  }

  @Test
  void anInstantKeepsItsMicrosecondPastTheFirstFrame() throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
    ResultSet rows =
        database
            .connect(FrontEnd.THIN)
            .createStatement()
            .executeQuery(
                "SELECT TIMESTAMPTZ '2026-03-01 09:00:00.000001+02', TIMESTAMP '2026-03-01 09:00:00.000001' FROM generate_series(1, 20000)");
    Set<List<Object>> seen = new HashSet<>();
    while (rows.next()) {
      seen.add(List.of(rows.getTimestamp(1).toInstant(), rows.getObject(2, LocalDateTime.class)));
    }
    assertThat(seen)
        .containsExactly(
            List.of(
                Instant.parse("2026-03-01T07:00:00.000001Z"),
                LocalDateTime.parse("2026-03-01T09:00:00.000001")));
  }

  private interface Read {
    Object from(ResultSet rows) throws Exception;
  }
}
