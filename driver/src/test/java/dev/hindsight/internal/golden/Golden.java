package dev.hindsight.internal.golden;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Compares what the code gives today with an expected file, or rewrites that file. */
public final class Golden {
  /** The folder of the expected files. Maven runs tests in their module's folder. */
  public static final Path EXPECTED = Path.of("src", "test", "resources", "golden");

  private static final Path ACTUAL = Path.of("target", "golden");
  private static final String UPDATE = "mvn test -Dquick -pl driver -am -Dgolden.update";

  private Golden() {}

  /** Fails with the lines that differ, unless {@code -Dgolden.update} is given. */
  public static void check(String pathUnderGolden, String actual) {
    Path expected = EXPECTED.resolve(pathUnderGolden);
    if (Boolean.getBoolean("golden.update")) {
      write(expected, actual);
      return;
    }
    assertThat(expected).as("To write this file, run: %s%n", UPDATE).isRegularFile();
    assertThat(write(ACTUAL.resolve(pathUnderGolden), actual))
        .as("If the change is meant, run: %s%n", UPDATE)
        .usingCharset(UTF_8)
        .hasSameTextualContentAs(expected, UTF_8);
  }

  private static Path write(Path file, String text) {
    try {
      Files.createDirectories(file.getParent());
      return Files.writeString(file, text.replace("\r\n", "\n"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
