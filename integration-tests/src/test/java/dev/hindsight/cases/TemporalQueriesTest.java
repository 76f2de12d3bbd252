package dev.hindsight.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.util.TimeZone;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Time-travel queries whose answers come from MariaDB's system-versioned tables. */
@Isolated("Sets the JVM's time zone, which every new connection takes")
class TemporalQueriesTest {
  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo"})
  void everyQueryGivesMariaDbsAnswerFromAJvmIn(String zone) throws Exception {
    JsonNode cases = Cases.read("temporal-queries.json");
    TimeZone original = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    try (TestDatabase database = new TestDatabase()) {
      Connection connection = database.connect();
      assertThat(Sql.value(connection, "SHOW TimeZone")).isEqualTo(zone);
      Sql.run(connection, "CREATE SCHEMA app");
      for (JsonNode table : cases.get("tables")) {
        Sql.run(
            connection,
            table.get("ddl").asText(),
            "ALTER TABLE "
                + table.get("name").asText()
                + " ADD SYSTEM VERSIONING WITH (strategy = 'timestamp', updated_at = 'updated_at')");
      }
      connection.setAutoCommit(false);
      for (JsonNode write : cases.get("writes")) {
        Sql.run(connection, Cases.strings(write.get("sql")));
        connection.commit();
      }
      connection.setAutoCommit(true);

      assertThat(cases.get("queries")).isNotEmpty();
      assertAll(
          cases
              .get("queries")
              .valueStream()
              .map(
                  query ->
                      () ->
                          assertThat(Sql.rows(connection, query.get("sql").asText()))
                              .as(query.get("name").asText())
                              .isEqualTo(Cases.rows(query.get("expected")))));
    } finally {
      TimeZone.setDefault(original);
    }
  }
}
