package dev.hindsight.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GuaranteesPageTest {
  private static final Pattern TEST = Pattern.compile("`(\\w+Test|[\\w-]+\\.sql)`");

  @Test
  void everyTestThatItNamesExists() throws IOException {
    List<String> named =
        TEST.matcher(Files.readString(Path.of("../docs/guarantees.md")))
            .results()
            .map(test -> test.group(1))
            .toList();

    try (Stream<Path> here = Files.walk(Path.of("src/test"));
        Stream<Path> grammar = Files.walk(Path.of("../grammar/src/test"))) {
      assertThat(
              Stream.concat(here, grammar)
                  .map(file -> file.getFileName().toString().replace(".java", "")))
          .containsAll(named);
      assertThat(named).contains("ModelTest", "access.sql");
    }
  }
}
