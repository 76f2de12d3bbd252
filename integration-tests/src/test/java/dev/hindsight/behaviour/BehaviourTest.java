package dev.hindsight.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Pgjdbc;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs every script of the behaviour suite: in process by default, and through every way in in
 * {@code .ci/run}. See {@link ScriptRunner}.
 */
class BehaviourTest {
  private static final Path SCRIPTS = Path.of("src/test/resources/behaviour");
  private static final Path TRANSCRIPTS = Path.of("target/behaviour");

  /** A script that starts with this is skipped on older releases. */
  private static final Pattern NEEDS = Pattern.compile("-- Needs PostgreSQL (\\d+)");

  /** Picks runs by their script and way in, as {@code -Dbehaviour='erasure.*THIN'} does. */
  private static final Pattern ONLY =
      Pattern.compile(System.getProperty("behaviour", "IN_PROCESS"));

  /** Roles belong to the whole cluster, so scripts share these. */
  @BeforeAll
  static void createRoles() throws SQLException {
    try (TestDatabase database = new TestDatabase()) {
      for (String role : List.of("owner", "other_owner", "writer", "ann", "bob")) {
        Sql.run(database.direct(), "CREATE ROLE " + role + " LOGIN");
      }
    }
  }

  static List<Arguments> scripts() throws IOException {
    try (Stream<Path> files = Files.list(SCRIPTS)) {
      return files
          .map(file -> file.getFileName().toString())
          .sorted()
          .flatMap(name -> Arrays.stream(FrontEnd.values()).map(way -> Arguments.of(name, way)))
          .filter(run -> ONLY.matcher(run.get()[0] + " " + run.get()[1]).find())
          .toList();
    }
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("scripts")
  @Execution(ExecutionMode.CONCURRENT)
  void givesItsExpectedOutputAndLeavesASoundHistory(String name, FrontEnd way) throws Exception {
    String script = Files.readString(SCRIPTS.resolve(name));
    Pgjdbc.assumeItCanSend(script, way);
    try (TestDatabase database = new TestDatabase()) {
      Matcher needs = NEEDS.matcher(script);
      if (needs.lookingAt()) {
        assumeThat(database.direct().getMetaData().getDatabaseMajorVersion())
            .as("the release of PostgreSQL")
            .isGreaterThanOrEqualTo(Integer.parseInt(needs.group(1)));
      }
      String transcript = new ScriptRunner(database, way).play(script);

      Path saved = Files.createDirectories(TRANSCRIPTS.resolve(way.name())).resolve(name);
      Files.writeString(saved, transcript);
      assertThat(saved).hasSameTextualContentAs(SCRIPTS.resolve(name));
      Invariants.check(database.direct());
    }
  }
}
