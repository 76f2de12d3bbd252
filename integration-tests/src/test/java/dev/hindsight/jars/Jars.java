package dev.hindsight.jars;

import dev.hindsight.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The built jars, copied out of the checkout as a user would have them. */
record Jars(Path folder) {
  static final String READY = "ready at (\\S+)\\R";

  static Jars installIn(Path folder) throws IOException {
    Files.copy(
        Path.of("../driver/target/hindsight-jdbc.jar"), folder.resolve("hindsight-jdbc.jar"));
    Files.copy(Path.of("../server/target/hindsight.jar"), folder.resolve("hindsight.jar"));
    return new Jars(folder);
  }

  /** A jar that the build fetched to stand beside ours. */
  static Path neighbour(String name) {
    return Path.of("target/neighbours", name + ".jar").toAbsolutePath();
  }

  Path driver() {
    return folder.resolve("hindsight-jdbc.jar");
  }

  /** The command line, in New York. */
  Program hindsight(String... arguments) throws IOException {
    return java(List.of("-Duser.timezone=America/New_York", "-jar", "hindsight.jar"), arguments);
  }

  /** A main class, in Tokyo. */
  Program.Result run(List<Path> classPath, String main, String... arguments) throws Exception {
    String path =
        classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    try (Program program =
        java(List.of("-Duser.timezone=Asia/Tokyo", "-cp", path, main), arguments)) {
      return program.finish();
    }
  }

  Program.Result application(List<Path> libraries, String... arguments) throws Exception {
    List<Path> classPath = new ArrayList<>(libraries);
    classPath.add(Path.of("target/test-classes").toAbsolutePath());
    return run(classPath, Application.class.getName(), arguments);
  }

  private Program java(List<String> launch, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(Program.jdkTool("java"), "-Xmx256m", "-Duser.home=" + folder));
    command.addAll(launch);
    command.addAll(List.of(arguments));
    return new Program(new ProcessBuilder(command).directory(folder.toFile()));
  }
}
