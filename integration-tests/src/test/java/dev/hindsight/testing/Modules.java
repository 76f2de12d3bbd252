package dev.hindsight.testing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The folders of the project's modules, for tests that look at the code itself. */
public final class Modules {
  public static final Path GRAMMAR = Path.of("../grammar");
  public static final Path DRIVER = Path.of("../driver");
  public static final Path SERVER = Path.of("../server");
  public static final List<Path> ALL =
      List.of(GRAMMAR, DRIVER, SERVER, Path.of("../integration-tests"));

  private Modules() {}

  /** The qualified names of the source files under every {@code src/main} or {@code src/test}. */
  public static List<String> topLevelClasses(String sources) throws IOException {
    List<String> names = new ArrayList<>();
    for (Path module : ALL) {
      Path root = module.resolve("src/" + sources + "/java");
      if (Files.exists(root)) {
        try (Stream<Path> files = Files.walk(root)) {
          files
              .map(file -> root.relativize(file).toString().replace(File.separatorChar, '.'))
              .filter(name -> name.endsWith(".java") && !name.endsWith("-info.java"))
              .forEach(name -> names.add(name.substring(0, name.lastIndexOf('.'))));
        }
      }
    }
    return names;
  }
}
