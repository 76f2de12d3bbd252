package dev.hindsight.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A time that is bound as a parameter finds the same version in any time zone of the JVM. */
@Isolated("Sets the JVM's time zone, which every new connection takes")
class JvmTimeZoneTest {
  @AutoClose private final TestDatabase database = new TestDatabase();
  private final TimeZone ownZone = TimeZone.getDefault();

  @AfterEach
  void restoreZone() {
    TimeZone.setDefault(ownZone);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo"})
  void inProcessAParameterIsAnInstantIfItHasAZone(String zone) throws SQLException {
    Sql.run(
        database.connect(),
        "CREATE TABLE t (id int PRIMARY KEY, v int, at timestamp)",
        "INSERT INTO t VALUES (1, 10, '2024-01-01 00:00:00')",
        "ALTER TABLE t ADD SYSTEM VERSIONING WITH (updated_at = 'at')",
        "UPDATE t SET v = 11, at = '2024-02-01 00:00:00.000001'");
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    PreparedStatement query =
        database
            .connect()
            .prepareStatement("SELECT ?, v FROM t FOR SYSTEM_TIME AS OF ? WHERE id = ?");
    List<String> answers = new ArrayList<>();
    for (Object time :
        List.of(
            LocalDateTime.parse("2024-02-01T00:00:00"),
            LocalDateTime.parse("2024-02-01T00:00:00.000001"),
            Timestamp.from(Instant.parse("2024-02-01T00:00:00Z")),
            Timestamp.from(Instant.parse("2024-02-01T00:00:00.000001Z")),
            OffsetDateTime.parse("2024-02-01T08:00:00+09:00"),
            OffsetDateTime.parse("2024-01-31T20:00:00-05:00"),
            "2024-02-01 08:00:00+09",
            "2024-02-01 08:00:00",
            Date.valueOf("2024-01-01"),
            LocalDate.parse("2024-02-02"))) {
      query.setString(1, "v");
      query.setObject(2, time);
      query.setInt(3, 1);
      for (int i = 0; i < 6; i++) {
        query.executeQuery();
      }
      answers.addAll(Sql.rows(query.executeQuery()));
    }
    assertThat(String.join(" ", answers))
        .isEqualTo("v|10 v|11 v|10 v|11 v|10 v|11 v|10 v|11 v|10 v|11");
    Invariants.check(database.direct());
  }

  @ParameterizedTest
  @ValueSource(strings = {"timestamptz", "timestamp"})
  void throughTheThinDriverABoundInstantFindsItsVersionToTheMicrosecondFromAnotherZone(String type)
      throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
    Connection client = database.connect(FrontEnd.THIN);
    Sql.run(
        client,
        "CREATE TABLE p (id int PRIMARY KEY, v int, at " + type + ")",
        "INSERT INTO p VALUES (1, 10, '2026-01-01 00:00+00')",
        "ALTER TABLE p ADD SYSTEM VERSIONING WITH (strategy = 'timestamp', updated_at = 'at')",
        "UPDATE p SET v = 11, at = '2026-03-01 07:00:00.000001+00'");
    Instant change = Instant.parse("2026-03-01T07:00:00.000001Z");
    PreparedStatement past = client.prepareStatement("SELECT v FROM p FOR SYSTEM_TIME AS OF ?");
    List<String> seen = new ArrayList<>();
    for (Instant instant : List.of(change.minusNanos(1000), change)) {
      for (Object bound :
          List.of(Timestamp.from(instant), instant.atOffset(ZoneOffset.ofHours(-5)))) {
        past.setObject(1, bound);
        seen.addAll(Sql.rows(past.executeQuery()));
      }
    }
    assertThat(seen).containsExactly("10", "10", "11", "11");
  }
}
