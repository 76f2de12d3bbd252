package dev.hindsight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.cli.Main;
import dev.hindsight.testing.Cli;
import dev.hindsight.testing.Program;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows the tutorial. An {@code sh} block holds commands, an {@code sql} block what is typed at
 * the prompt, and the {@code text} block after either holds all that it prints.
 */
@Tag("slow")
class TutorialTest {
  private static final Pattern STEP =
      Pattern.compile("(?s)```(\\w*)\n(.*?)```(?:(?:(?!```).)*+```text\n(.*?)```)?");
  private static final Pattern WORD = Pattern.compile("'[^']*'|\"[^\"]*\"|\\S+");
  private static final Pattern EXPORT = Pattern.compile("export HINDSIGHT_URL='(.*)'");
  private static final Pattern PSQL =
      Pattern.compile(
          "psql -h 127.0.0.1 -p \"\\$\\(sed -n (\\d)p hindsight-data/(\\S+)\\)\" -U (\\w+) (\\w+) +-c \"((\\w+).*)\"");
  private static final String TIME = "\\d{4}-\\d\\d-\\d\\d [\\d:.]+[+-][\\d:]+";

  private String url = "";
  private int httpPort;

  @Test
  void everyStepPrintsWhatThePageShows(@TempDir Path data) throws Exception {
    List<MatchResult> steps =
        STEP.matcher(Files.readString(Path.of("../docs/tutorial.md"))).results().toList();
    assertThat(steps.get(0).group(2)).isEqualTo("./hindsight serve\n");
    assertThat(steps).anyMatch(step -> step.group(2).contains("RESTORE TABLE"));

    try (Program server =
        Program.java(
            List.of(),
            Main.class,
            List.of(
                "serve",
                "--data-dir=" + data,
                "--http-port=0",
                "--pg-port=0",
                "--drain-timeout=1ms"))) {
      String ready = server.awaitOutput("(?s)(.*ready at \\S+\\R)");
      httpPort = URI.create(server.awaitOutput("ready at jdbc:(\\S+)")).getPort();
      int pgPort = URI.create(server.awaitOutput("connect to (\\S+)")).getPort();
      assertPrints(
          steps.get(0), ready.replace(":" + httpPort, ":8765").replace(":" + pgPort, ":6543"));

      for (MatchResult step : steps.subList(1, steps.size())) {
        assertPrints(step, play(step.group(1), step.group(2), data));
      }

      assertThat(hindsight("sql", "--format=csv", "-c", "SHOW is_superuser"))
          .isEqualTo("is_superuser\noff\n");
    }
  }

  private String play(String language, String block, Path data) throws Exception {
    assertThat(language).as(block).isIn("sh", "sql");
    if (language.equals("sql")) {
      return hindsight("sql", "-c", block);
    }
    StringBuilder printed = new StringBuilder();
    for (String command : block.replace("\\\n", "").lines().toList()) {
      printed.append(run(command, data));
    }
    return printed.toString();
  }

  private String run(String command, Path data) throws Exception {
    Matcher export = EXPORT.matcher(command);
    if (export.matches()) {
      url = export.group(1);
      return "";
    }
    Matcher psql = PSQL.matcher(command);
    if (psql.matches()) {
      return writeDirectly(psql, data);
    }
    // That opens the prompt, whose input is the sql blocks.
    if (command.equals("./hindsight sql")) {
      return "";
    }
    assertThat(command).startsWith("./hindsight ");
    return hindsight(
        WORD.matcher(command)
            .results()
            .skip(1)
            .map(word -> word.group().replaceAll("^(['\"])(.*)\\1$", "$2"))
            .toArray(String[]::new));
  }

  /** Plain pgjdbc takes the place of psql, which the build does not require. */
  private static String writeDirectly(MatchResult psql, Path data) throws Exception {
    String port =
        Files.readAllLines(data.resolve(psql.group(2))).get(Integer.parseInt(psql.group(1)) - 1);
    try (Connection connection =
            DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/" + psql.group(4), psql.group(3), "");
        Statement statement = connection.createStatement()) {
      return psql.group(6) + " " + statement.executeUpdate(psql.group(5)) + "\n";
    }
  }

  private String hindsight(String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    if (!all.contains("--url")) {
      all.addAll(List.of("--url", url));
    }
    all.replaceAll(argument -> argument.replace(":8765/", ":" + httpPort + "/"));
    Program.Result result = Cli.run(all.toArray(String[]::new));
    return result.out() + result.err();
  }

  private static void assertPrints(MatchResult step, String printed) {
    String shown = step.group(3) == null ? "" : step.group(3);
    assertThat(withoutTimes(printed)).as(step.group(2)).isEqualTo(withoutTimes(shown));
  }

  /** Times differ in length too, and with them the widths of their columns. */
  private static String withoutTimes(String output) {
    String lines = output.replace(System.lineSeparator(), "\n");
    String masked = lines.replaceAll(TIME, "<time>");
    return masked.equals(lines) ? lines : masked.replaceAll(" +\\|", " |").replaceAll("-{2,}", "-");
  }
}
