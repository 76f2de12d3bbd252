package dev.hindsight.thin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.Arrays;
import java.util.Calendar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.geometric.PGpoint;
import org.postgresql.util.PGInterval;
import org.postgresql.util.PGTimestamp;

/** Every kind of value that is bound through the thin driver arrives as it does from pgjdbc. */
@Isolated("Sets the JVM's time zone, which every new connection takes")
class ParametersTest extends EveryType {
  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo", "America/New_York"})
  void everyBoundValueArrivesAsWithPgjdbc(String zone) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    // Unprepared, because pgjdbc prints some times differently once it receives them in binary.
    Connection direct = database.direct("prepareThreshold=0");
    Connection thin = database.connect(FrontEnd.THIN);
    Differences differences = new Differences();
    for (Map.Entry<String, Bind> bind : binds().entrySet()) {
      for (String sql :
          List.of(
              "SELECT CAST(? AS text)", "SELECT pg_typeof(?)", "SELECT CAST(? AS timestamptz)")) {
        differences.compare(
            bind.getKey() + " in " + sql,
            () -> select(direct, sql, bind.getValue()),
            () -> select(thin, sql, bind.getValue()));
      }
    }
    differences.assertNone(450);
  }

  @Test
  void whatIsReadCanBeBoundAgain() throws Exception {
    Connection direct = database.direct();
    Connection thin = database.connect(FrontEnd.THIN);
    Differences differences = new Differences();
    for (String value : VALUES) {
      differences.compare(value, () -> echo(direct, value), () -> echo(thin, value));
    }
    differences.assertNone(VALUES.size() - 5);
  }

  private static Map<String, Bind> binds() {
    Timestamp stamp = Timestamp.from(Instant.parse("2026-03-01T23:30:00.000001Z"));
    Calendar other = Calendar.getInstance(TimeZone.getTimeZone("Australia/Adelaide"));
    List<Object> values =
        Arrays.asList(
            null,
            true,
            (byte) 1,
            (short) 2,
            3,
            4L,
            1.1f,
            0.1 + 0.2,
            Double.NaN,
            new BigDecimal("1.2500"),
            BigInteger.TEN.pow(30),
            'c',
            "12",
            "it's é 😀",
            "2026-03-01 09:00:00.000001",
            new byte[] {0, -1},
            stamp,
            new Date(stamp.getTime()),
            new Time(stamp.getTime()),
            new PGTimestamp(stamp.getTime(), other),
            new Timestamp(org.postgresql.PGStatement.DATE_POSITIVE_INFINITY),
            LocalDate.of(-43, 3, 15),
            LocalDate.MAX,
            LocalTime.of(1, 2, 3, 4000),
            LocalDateTime.of(2026, 3, 8, 2, 30, 0, 1000),
            OffsetTime.parse("01:02:03.000004+05:30"),
            OffsetDateTime.parse("2026-03-01T09:00:00.000001+02:00"),
            OffsetDateTime.MIN,
            new UUID(1, 2),
            new PGpoint(1, 2),
            new PGInterval(1, 2, 3, 4, 5, 6.000007),
            Map.of("k", "v"),
            new int[] {1, 2},
            new long[][] {{1}, {2}},
            new String[] {"a\"\\", null, "NULL"},
            new Double[] {1.5},
            new boolean[] {true},
            new byte[][] {{1}},
            new UUID[] {new UUID(1, 2)},
            new BigDecimal[] {BigDecimal.ONE},
            TimeUnit.DAYS,
            Instant.EPOCH);
    Map<String, Bind> binds = new LinkedHashMap<>();
    for (Object value : values) {
      String name = Observed.of(() -> value);
      binds.put(name, statement -> statement.setObject(1, value));
      for (JDBCType type :
          List.of(
              JDBCType.BOOLEAN,
              JDBCType.INTEGER,
              JDBCType.DOUBLE,
              JDBCType.NUMERIC,
              JDBCType.VARCHAR,
              JDBCType.OTHER,
              JDBCType.DATE,
              JDBCType.TIME,
              JDBCType.TIMESTAMP,
              JDBCType.TIMESTAMP_WITH_TIMEZONE,
              JDBCType.VARBINARY,
              JDBCType.ARRAY)) {
        // pgjdbc makes nonsense of these: the address of an array, or the milliseconds of a date.
        boolean printsAddress =
            value != null
                && value.getClass().isArray()
                && (type == JDBCType.VARCHAR || type == JDBCType.OTHER);
        boolean countsMillis =
            value instanceof java.util.Date
                && type.getVendorTypeNumber() < Types.VARCHAR
                && type.getVendorTypeNumber() > 0;
        if (!printsAddress && !countsMillis) {
          binds.put(
              name + " as " + type,
              statement -> statement.setObject(1, value, type.getVendorTypeNumber()));
        }
      }
    }
    binds.put("a scale", statement -> statement.setObject(1, 1.256, Types.NUMERIC, 2));
    binds.put("a named NULL", statement -> statement.setNull(1, Types.OTHER, "mood"));
    binds.put("a NULL string", statement -> statement.setString(1, null));
    binds.put("a double as a real", statement -> statement.setObject(1, 1.1, Types.REAL));
    binds.put("a float", statement -> statement.setFloat(1, 1.1f));
    binds.put("a timestamp in a zone", statement -> statement.setTimestamp(1, stamp, other));
    binds.put(
        "a date in a zone", statement -> statement.setDate(1, new Date(stamp.getTime()), other));
    binds.put(
        "bytes from a stream",
        statement ->
            statement.setBinaryStream(1, new ByteArrayInputStream(new byte[] {1, 2, 3}), 2));
    binds.put(
        "text from a reader",
        statement -> statement.setCharacterStream(1, new StringReader("é and more"), 5));
    binds.put(
        "text from a stream",
        statement -> statement.setAsciiStream(1, new ByteArrayInputStream(new byte[] {65, 66}), 2));
    binds.put(
        "an array by alias",
        statement ->
            statement.setArray(
                1, statement.getConnection().createArrayOf("INTEGER", new Object[] {1, null})));
    binds.put(
        "an array of an enum",
        statement ->
            statement.setArray(
                1, statement.getConnection().createArrayOf("mood", new String[] {"happy"})));
    binds.put(
        "an array of times",
        statement ->
            statement.setArray(
                1, statement.getConnection().createArrayOf("timestamptz", new Object[] {stamp})));
    binds.put(
        "XML",
        statement -> {
          SQLXML xml = statement.getConnection().createSQLXML();
          xml.setBinaryStream().write("<é/>".getBytes(UTF_8));
          statement.setSQLXML(1, xml);
        });
    return binds;
  }

  private static List<String> echo(Connection connection, String value) throws Exception {
    ResultSet rows = connection.createStatement().executeQuery("SELECT " + value);
    rows.next();
    return select(
        connection,
        "SELECT CAST(? AS text)",
        statement -> statement.setObject(1, rows.getObject(1)));
  }

  private static List<String> select(Connection connection, String sql, Bind bind)
      throws Exception {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind.to(statement);
      return Sql.rows(statement.executeQuery());
    }
  }

  private interface Bind {
    void to(PreparedStatement statement) throws Exception;
  }
}
