package dev.hindsight.behaviour;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The SQL of the recipes page is one behaviour script. */
class RecipesTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```sql\n(.*?)```");

  @Test
  void everyRecipeGivesTheOutputThatThePageShows() throws Exception {
    String script =
        BLOCK
            .matcher(Files.readString(Path.of("../docs/recipes.md")))
            .results()
            .map(block -> block.group(1))
            .collect(joining());
    try (TestDatabase database = new TestDatabase()) {
      assertThat(new ScriptRunner(database, FrontEnd.IN_PROCESS, CaptureMode.PROXY).play(script))
          .contains("RESTORE TABLE")
          .isEqualTo(script);
    }
  }
}
