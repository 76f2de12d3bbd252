package dev.hindsight.cases;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays scenarios whose snapshot table was made by real dbt. In an expected row, {@code @N} is the
 * clock of step N and {@code @hash} an id that depends on it.
 */
class DbtScenarioTest {
  static List<String> scenarios() throws IOException {
    try (Stream<Path> files = Files.list(Cases.FOLDER.resolve("dbt"))) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("scenarios")
  void givesTheTableThatDbtGave(String file) throws Exception {
    JsonNode scenario = Cases.read("dbt/" + file);
    String snapshot = scenario.get("snapshot").asText();
    try (TestDatabase database = new TestDatabase()) {
      Connection direct = database.direct();
      Connection writer = database.connect();
      assumeTrue(
          !scenario.toString().contains("merge into")
              || direct.getMetaData().getDatabaseMajorVersion() >= 15,
          "MERGE needs PostgreSQL 15");
      Sql.run(direct, "SET TIME ZONE 'UTC'");
      // Nothing stored may depend on the writer's zone, though its own literals do.
      Sql.run(
          writer,
          "SET TIME ZONE 'America/St_Johns'",
          "CREATE SCHEMA app",
          "CREATE SCHEMA snapshots");
      Sql.run(writer, Cases.strings(scenario.get("setup")));

      List<String> moments = new ArrayList<>(List.of(now(direct)));
      Sql.run(writer, track(scenario));
      moments.add(now(direct));
      writer.setAutoCommit(false);
      for (JsonNode step : scenario.get("steps")) {
        Sql.run(writer, Cases.strings(step));
        writer.commit();
        moments.add(now(direct));
      }

      assertThat(
              Sql.rows(
                  direct,
                  "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attnum > 0"
                      + " AND NOT attisdropped AND attrelid = '"
                      + snapshot
                      + "'::regclass"))
          .containsExactlyInAnyOrderElementsOf(Cases.rows(scenario.get("columns")));
      assertThat(rows(direct, scenario, moments))
          .containsExactlyInAnyOrderElementsOf(Cases.rows(scenario.get("expected")));
      Invariants.check(direct);
    }
  }

  /**
   * The table, with each clock time replaced by its step, and each id checked against dbt's
   * formula.
   */
  private static List<String> rows(Connection direct, JsonNode scenario, List<String> moments)
      throws SQLException {
    JsonNode names = scenario.get("config").path("snapshot_meta_column_names");
    String id = names.path("dbt_scd_id").asText("dbt_scd_id");
    String starts = names.path("dbt_valid_from").asText("dbt_valid_from");
    String ends = names.path("dbt_valid_to").asText("dbt_valid_to");
    String snapshot = scenario.get("snapshot").asText();
    String key = list(scenario.get("config").get("unique_key"));
    String clocks = "ARRAY['" + String.join("', '", moments) + "']::timestamptz[]";
    Set<String> times = Set.of(starts, ends, names.path("dbt_updated_at").asText("dbt_updated_at"));

    Map<String, String> instants = new HashMap<>();
    List<String> cells = new ArrayList<>();
    for (JsonNode column : scenario.get("columns")) {
      String name = column.get(0).asText();
      String step = "width_bucket(\"" + name + "\"::timestamptz, " + clocks + ")";
      String isClock = " BETWEEN 1 AND " + (moments.size() - 1);
      if (times.contains(name)) {
        cells.add(
            "CASE WHEN "
                + step
                + isClock
                + " THEN '@' || "
                + step
                + " - 1 ELSE "
                + name
                + "::text END");
        for (String row :
            Sql.rows(
                direct,
                "SELECT " + step + ", " + name + " FROM " + snapshot + " WHERE " + step
                    + isClock)) {
          List<String> pair = Splitter.on('|').splitToList(row);
          assertThat(instants.computeIfAbsent(pair.get(0), unused -> pair.get(1)))
              .as("one instant a step")
              .isEqualTo(pair.get(1));
        }
      } else if (name.equals(id)) {
        cells.add(
            """
            CASE WHEN width_bucket(%2$s::timestamptz, %5$s) %6$s AND (%1$s = md5(concat_ws('|', %3$s, %2$s))
                   OR EXISTS (SELECT FROM %4$s closed WHERE closed.%7$s = h.%2$s
                              AND h.%1$s = md5(closed.%1$s || '|' || h.%2$s::timestamp)))
                 THEN '@hash' ELSE %1$s END"""
                .formatted(id, starts, key, snapshot, clocks, isClock, ends));
      } else {
        cells.add("\"" + name + "\"::text");
      }
    }
    return Sql.rows(direct, "SELECT " + String.join(", ", cells) + " FROM " + snapshot + " h");
  }

  private static String track(JsonNode scenario) {
    Map<String, String> options = new LinkedHashMap<>();
    options.put("history_table", scenario.get("snapshot").asText());
    options.put("hard_deletes", "ignore");
    options.put("time_type", "timestamp");
    for (Map.Entry<String, JsonNode> entry : scenario.get("config").properties()) {
      switch (entry.getKey()) {
        case "invalidate_hard_deletes" -> options.put("hard_deletes", "invalidate");
        case "snapshot_meta_column_names" ->
            entry
                .getValue()
                .properties()
                .forEach(name -> options.put(name.getKey(), name.getValue().asText()));
        default -> options.put(entry.getKey(), list(entry.getValue()));
      }
    }
    return options.entrySet().stream()
        .map(option -> option.getKey() + " = '" + option.getValue().replace("'", "''") + "'")
        .collect(
            joining(
                ", ",
                "ALTER TABLE " + scenario.get("source").asText() + " ADD SYSTEM VERSIONING WITH (",
                ")"));
  }

  private static String list(JsonNode value) {
    return value.isArray() ? String.join(", ", Cases.strings(value)) : value.asText();
  }

  private static String now(Connection direct) throws SQLException {
    return Sql.value(direct, "SELECT clock_timestamp()");
  }
}
