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
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays the scripts of the behaviour suite in process. {@code -Dbehaviour} picks others by script
 * and front end, as {@code -Dbehaviour='erasure.*THIN'} does, and {@code -Dcapture=trigger} gives
 * their tables triggers. See {@link ScriptRunner}.
 */
@Execution(ExecutionMode.CONCURRENT)
class BehaviourTest {
  static final Path SCRIPTS = Path.of("src/test/resources/behaviour");
  private static final Path TRANSCRIPTS = Path.of("target/behaviour");

  /** A script that starts with this is skipped on older releases. */
  private static final Pattern NEEDS = Pattern.compile("-- Needs PostgreSQL (\\d+)");

  /** The scripts that take longest, and those that vary what another shows. */
  private static final Set<String> SLOW =
      Set.of(
          "adopted.sql",
          "bulk-writes.sql",
          "conversions.sql",
          "damage.sql",
          "hidden-write-paths.sql",
          "key-swaps.sql",
          "keys-and-values.sql",
          "names.sql",
          "pitfalls.sql",
          "rebuilds.sql",
          "successors.sql");

  /** Roles belong to the whole cluster, so scripts share these. */
  @BeforeAll
  static void createRoles() throws SQLException {
    try (TestDatabase database = new TestDatabase()) {
      for (String role : List.of("owner", "other_owner", "writer", "ann", "bob")) {
        Sql.run(database.direct(), "CREATE ROLE " + role + " LOGIN");
      }
    }
  }

  static List<String> scriptNames() throws IOException {
    try (Stream<Path> files = Files.list(SCRIPTS)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  static Stream<Arguments> chosen() throws IOException {
    String choice = System.getProperty("behaviour");
    return choice == null
        ? runs((name, frontEnd) -> frontEnd == FrontEnd.IN_PROCESS && !SLOW.contains(name))
        : runs((name, frontEnd) -> Pattern.compile(choice).matcher(name + " " + frontEnd).find());
  }

  static Stream<Arguments> slow() throws IOException {
    return runs((name, frontEnd) -> frontEnd == FrontEnd.IN_PROCESS && SLOW.contains(name));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("chosen")
  void aScriptGivesItsExpectedOutputAndLeavesASoundHistory(String name, FrontEnd frontEnd)
      throws Exception {
    play(name, frontEnd);
  }

  @Tag("slow")
  @DisabledIfSystemProperty(
      named = "behaviour",
      matches = ".*",
      disabledReason = "It chooses among all scripts")
  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("slow")
  void aLongScriptGivesItsExpectedOutputAndLeavesASoundHistory(String name, FrontEnd frontEnd)
      throws Exception {
    play(name, frontEnd);
  }

  private static Stream<Arguments> runs(BiPredicate<String, FrontEnd> wanted) throws IOException {
    return scriptNames().stream()
        .flatMap(
            name ->
                Arrays.stream(FrontEnd.values())
                    .filter(frontEnd -> wanted.test(name, frontEnd))
                    .map(frontEnd -> Arguments.of(name, frontEnd)));
  }

  private static void play(String name, FrontEnd frontEnd) throws Exception {
    String script = Files.readString(SCRIPTS.resolve(name));
    Pgjdbc.assumeItCanSend(script, frontEnd);
    try (TestDatabase database = new TestDatabase()) {
      Matcher needs = NEEDS.matcher(script);
      if (needs.lookingAt()) {
        assumeThat(database.direct().getMetaData().getDatabaseMajorVersion())
            .as("the release of PostgreSQL")
            .isGreaterThanOrEqualTo(Integer.parseInt(needs.group(1)));
      }
      CaptureMode mode = CaptureMode.chosen();
      ScriptRunner runner = new ScriptRunner(database, frontEnd, mode);
      Path saved = Files.createDirectories(TRANSCRIPTS.resolve(frontEnd.name())).resolve(name);
      try {
        runner.play(script);
      } finally {
        Files.writeString(saved, runner.transcript());
      }
      assertThat(saved).hasContent(mode.expected(script));
      Invariants.check(database.direct());
    }
  }
}
