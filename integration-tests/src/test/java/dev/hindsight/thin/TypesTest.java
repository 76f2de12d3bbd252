package dev.hindsight.thin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.WayIn;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Connection;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.geometric.PGpoint;
import org.postgresql.util.PGInterval;
import org.postgresql.util.PGTimestamp;

/** Every kind of value, read and bound through the thin driver, is what pgjdbc gives. */
class TypesTest {
  @AutoClose private static final TestDatabase DATABASE = new TestDatabase();

  private static final List<String> VALUES =
      """
      true
      NULL::bool
      B'1'
      B'101'
      B'101'::varbit
      (-32768)::int2
      2147483647
      NULL::int4
      '-9223372036854775808'::int8
      42::oid
      1.5::float4
      0.1::float8 + 0.2
      'NaN'::float8
      '-Infinity'::float4
      12345678901234567890.000000000100
      1.5::numeric(6, 3)
      'NaN'::numeric
      'Infinity'::numeric
      12.5::money
      'x'::"char"
      'pad'::char(5)
      ' 17 '::varchar(9)
      ''::text
      E'tab\\t "quote" \\\\ é 😀'
      'yes'::name
      '\\x00ff10'::bytea
      DATE '2026-03-01'
      DATE '0001-01-01'
      DATE '0044-03-15 BC'
      DATE 'infinity'
      DATE '-infinity'
      TIME '23:59:59.999999'
      TIME '24:00'
      TIMETZ '09:00:00.000001+05:30'
      TIMESTAMP '2026-03-08 02:30:00.000001'
      TIMESTAMP '1500-01-01 00:00:00.5'
      TIMESTAMP '294276-12-31 23:59:59.999999'
      TIMESTAMP 'infinity'
      TIMESTAMP '-infinity'
      TIMESTAMPTZ '2026-03-01 09:00:00.000001+02'
      TIMESTAMPTZ '1800-06-01 12:00:00+00'
      TIMESTAMPTZ '0044-03-15 12:00:00+00 BC'
      TIMESTAMPTZ '-infinity'
      NULL::timestamptz
      INTERVAL '1 year 2 mons -3 days 04:05:06.000007'
      'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid
      '{"a":  [1, null]}'::json
      '{"a":  [1, null]}'::jsonb
      '$.a'::jsonpath
      '<a>b</a>'::xml
      '127.0.0.1/8'::inet
      '10.0.0.0/8'::cidr
      '08:00:2b:01:02:03'::macaddr
      point(1, 2)
      box(point(0, 0), point(1, 2))
      circle(point(0, 0), 2)
      '[(0,0),(1,1)]'::lseg
      '{1,2,3}'::line
      '[(0,0),(1,1)]'::path
      '((0,0),(1,1),(1,0))'::polygon
      int4range(1, 5)
      '{[1,3),[5,7)}'::int4multirange
      tstzrange('2026-01-01 00:00:00.000001+00', NULL)
      to_tsvector('simple', 'a cat')
      '0/16B3748'::pg_lsn
      'pg_class'::regclass
      pg_sleep(0)
      ROW(1, 'a b')
      ROW(1, 'x')::pair
      'happy'::mood
      7::positive
      'a=>1, b=>NULL'::hstore
      ARRAY[1, NULL, 3]
      ARRAY[[1, 2], [3, 4]]::int8[]
      '[0:1]={1,2}'::int2[]
      '{}'::text[]
      ARRAY['a,b', 'NULL', NULL, '"', '']
      ARRAY[1.10, 2]
      ARRAY[true, false]
      ARRAY['\\x00'::bytea]
      ARRAY[TIMESTAMPTZ '2026-03-01 09:00:00.000001+02']
      ARRAY[DATE '2026-03-01']
      ARRAY['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid]
      ARRAY['{"a": 1}'::jsonb]
      ARRAY[INTERVAL '1 day']
      ARRAY[box(point(0, 0), point(1, 2)), box(point(1, 1), point(2, 2))]
      ARRAY['happy'::mood]
      ARRAY[ROW(1, 'x')::pair]
      ARRAY[7::positive]
      """
          .lines()
          .toList();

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

  private final TimeZone ownZone = TimeZone.getDefault();

  @BeforeAll
  static void makeTypes() throws SQLException {
    Sql.run(
        DATABASE.direct(),
        "CREATE EXTENSION hstore",
        "CREATE TYPE mood AS ENUM ('happy')",
        "CREATE TYPE pair AS (n int, s text)",
        "CREATE DOMAIN positive AS int CHECK (VALUE > 0)");
  }

  @AfterEach
  void restoreZone() {
    TimeZone.setDefault(ownZone);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo", "America/New_York", "GMT+05:45"})
  void everyGetterGivesWhatPgjdbcGives(String zone) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    Statement direct = DATABASE.direct().createStatement();
    Statement thin = DATABASE.connect(WayIn.THIN).createStatement();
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
      reads.forEach(
          (name, read) ->
              differences.compare(
                  value + ", " + name, () -> read.from(expected), () -> read.from(actual)));
    }
    differences.assertNone(VALUES.size() * 25);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo", "America/New_York"})
  void everyBoundValueArrivesAsWithPgjdbc(String zone) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    // Unprepared, because pgjdbc prints some times differently once it receives them in binary.
    Connection direct = DATABASE.direct("prepareThreshold=0");
    Connection thin = DATABASE.connect(WayIn.THIN);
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
    Connection direct = DATABASE.direct();
    Connection thin = DATABASE.connect(WayIn.THIN);
    Differences differences = new Differences();
    for (String value : VALUES) {
      differences.compare(value, () -> echo(direct, value), () -> echo(thin, value));
    }
    differences.assertNone(VALUES.size() - 5);
  }

  @Test
  void anInstantKeepsItsMicrosecondPastTheFirstFrame() throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
    ResultSet rows =
        DATABASE
            .connect(WayIn.THIN)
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

  private interface Read {
    Object from(ResultSet rows) throws Exception;
  }

  private interface Bind {
    void to(PreparedStatement statement) throws Exception;
  }

  /** Where pgjdbc gives a value, the thin driver must give the same. It may accept more. */
  private static final class Differences {
    private final List<String> found = new ArrayList<>();
    private int compared;

    void compare(String what, Callable<?> pgjdbc, Callable<?> thin) {
      String expected = Observed.of(pgjdbc);
      String actual = Observed.of(thin);
      if (!Observed.failed(expected)) {
        compared++;
        if (!actual.equals(expected)) {
          found.add(what + ": " + actual + " instead of " + expected + "\n");
        }
      }
    }

    void assertNone(int least) {
      assertThat(found).isEmpty();
      assertThat(compared).isGreaterThanOrEqualTo(least);
    }
  }
}
