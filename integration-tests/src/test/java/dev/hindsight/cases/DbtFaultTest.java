package dev.hindsight.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.hindsight.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Scenarios in which dbt fails or leaves a malformed table. Their files hold what dbt did. The
 * right results were worked out from the rules in docs/dbt.md, and two bring a scenario of their
 * own.
 */
class DbtFaultTest {
  private static final String RIGHT_RESULTS = "dbt-faults-right-results.json";

  private static final String SAMPLE = "composite_key_hash_collision";

  @TempDir private Path folder;

  static Stream<Arguments> recorded() throws IOException {
    return cases("rows").filter(run -> !run.get()[0].equals(SAMPLE));
  }

  static Stream<Arguments> refused() throws IOException {
    return cases("error");
  }

  @Test
  void everyFaultHasARightResult() throws IOException {
    assertThat(Streams.stream(Cases.read(RIGHT_RESULTS).fieldNames()))
        .containsAll(Cases.names("dbt-faults"));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("recorded")
  @Execution(ExecutionMode.CONCURRENT)
  void recordsWhatDbtGetsWrong(String name, DbtScenario.Mode mode) throws Exception {
    assertRightResult(name, mode);
  }

  @ParameterizedTest
  @EnumSource
  void tellsApartTwoKeysThatDbtHashesAlike(DbtScenario.Mode mode) throws Exception {
    assertRightResult(SAMPLE, mode);
  }

  private void assertRightResult(String name, DbtScenario.Mode mode) throws Exception {
    JsonNode right = Cases.read(RIGHT_RESULTS).get(name);
    try (DbtScenario scenario = new DbtScenario(scenario(name), mode)) {
      scenario.play(folder);
      if (right.has("then")) {
        scenario.step(Cases.strings(right.get("then")));
      }

      assertThat(scenario.rows(List.of(Cases.strings(right.get("columns")))))
          .containsExactlyInAnyOrder(Cases.strings(right.get("rows")));
      assertThat(
              Sql.rows(
                  scenario.direct(),
                  "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
                      + " WHERE attrelid = 'snapshots.t_snapshot'::regclass"))
          .containsAll(List.of(Cases.strings(right.path("types"))));
      assertThat(scenario.rows(List.of("dbt_valid_from", "dbt_scd_id")))
          .as("an id hashes the time that is stored")
          .allMatch(row -> !row.startsWith("@") || row.endsWith("|@hash"));
      scenario.assertSound();
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("refused")
  @Execution(ExecutionMode.CONCURRENT)
  void refusesAKeyThatDbtAccepts(String name, DbtScenario.Mode mode) throws Exception {
    JsonNode right = Cases.read(RIGHT_RESULTS).get(name);
    String error = right.get("error").asText();
    try (DbtScenario scenario = new DbtScenario(scenario(name), mode)) {
      assertThatThrownBy(() -> scenario.start(folder)).hasMessageContaining(error);
    }

    JsonNode repaired = scenario(name);
    repaired.withArrayProperty("setup").add(right.get("repair"));
    try (DbtScenario scenario = new DbtScenario(repaired, mode)) {
      scenario.start(folder);
      assertThatThrownBy(() -> scenario.step(right.get("repeat").asText()))
          .hasMessageContaining(error);
      assertThat(scenario.rows(List.of("dbt_valid_to"))).containsExactly("null");
    }
  }

  private static JsonNode scenario(String name) throws IOException {
    JsonNode right = Cases.read(RIGHT_RESULTS).get(name);
    return right.has("scenario")
        ? right.get("scenario")
        : Cases.read("dbt-faults/" + name + ".json");
  }

  private static Stream<Arguments> cases(String field) throws IOException {
    return Cases.read(RIGHT_RESULTS).properties().stream()
        .filter(entry -> entry.getValue().has(field))
        .flatMap(
            entry ->
                Stream.of(DbtScenario.Mode.values())
                    .map(mode -> Arguments.of(entry.getKey(), mode)));
  }
}
