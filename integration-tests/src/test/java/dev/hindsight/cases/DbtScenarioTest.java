package dev.hindsight.cases;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Scenarios whose snapshot table was made by real dbt. */
class DbtScenarioTest {
  static Stream<Arguments> scenarios() throws IOException {
    return Cases.names("dbt").stream()
        .flatMap(file -> Stream.of(DbtScenario.Way.values()).map(way -> Arguments.of(file, way)));
  }

  @ParameterizedTest
  @MethodSource("scenarios")
  @Execution(ExecutionMode.CONCURRENT)
  void givesTheTableThatDbtGave(String file, DbtScenario.Way way, @TempDir Path folder)
      throws Exception {
    JsonNode recorded = Cases.read("dbt/" + file + ".json");
    try (DbtScenario scenario = new DbtScenario(recorded, way)) {
      scenario.play(folder);

      assertThat(
              Sql.rows(
                  scenario.direct(),
                  "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attnum > 0"
                      + " AND NOT attisdropped AND attrelid = '"
                      + recorded.get("snapshot").asText()
                      + "'::regclass"))
          .containsExactlyInAnyOrderElementsOf(Cases.rows(recorded.get("columns")));
      List<String> columns =
          recorded.get("columns").valueStream().map(column -> column.get(0).asText()).toList();
      assertThat(scenario.rows(columns))
          .containsExactlyInAnyOrderElementsOf(Cases.rows(recorded.get("expected")));
      scenario.assertSound();
    }
  }
}
