package dev.hindsight.thin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** A database with a value of every kind, and a way to compare what two drivers make of it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class EveryType {
  @AutoClose final TestDatabase database = new TestDatabase();

  static final List<String> VALUES =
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

  private final TimeZone ownZone = TimeZone.getDefault();

  @BeforeAll
  void makeTypes() throws SQLException {
    Sql.run(
        database.direct(),
        "CREATE EXTENSION hstore",
        "CREATE TYPE mood AS ENUM ('happy')",
        "CREATE TYPE pair AS (n int, s text)",
        "CREATE DOMAIN positive AS int CHECK (VALUE > 0)");
  }

  @AfterEach
  void restoreZone() {
    TimeZone.setDefault(ownZone);
  }

  /** Where pgjdbc gives a value, the thin driver must give the same. It may accept more. */
  static final class Differences {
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
