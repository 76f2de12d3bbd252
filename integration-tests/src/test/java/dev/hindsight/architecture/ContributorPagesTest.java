package dev.hindsight.architecture;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Modules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pages that lead through the code name only classes and files that exist. */
class ContributorPagesTest {
  private static final Path ROOT = Path.of("..");
  private static final Set<String> NOT_CLASSES = Set.of("DateStyle");

  @ParameterizedTest
  @ValueSource(strings = {"docs/architecture.md", "CONTRIBUTING.md"})
  void everyClassAndPathExists(String page) throws IOException {
    String text = Files.readString(ROOT.resolve(page));
    Set<String> classes =
        Stream.concat(
                Modules.topLevelClasses("main").stream(), Modules.topLevelClasses("test").stream())
            .map(name -> name.substring(name.lastIndexOf('.') + 1))
            .collect(toSet());

    assertThat(find("`([A-Z][a-z]\\w*)[`.]", text))
        .isNotEmpty()
        .allMatch(name -> classes.contains(name) || NOT_CLASSES.contains(name));
    assertThat(find("`([\\w-]+/src/[^`]+)`", text))
        .isNotEmpty()
        .allMatch(path -> Files.exists(ROOT.resolve(path)));
  }

  private static List<String> find(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(found -> found.group(1)).toList();
  }
}
