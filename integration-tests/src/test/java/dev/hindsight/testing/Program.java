package dev.hindsight.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A child process whose output goes to files. Closing it ends it. */
public final class Program implements AutoCloseable {
  public record Result(int code, String out, String err) {}

  private final Path out = Files.createTempFile(Path.of("target"), "program", ".out");
  private final Path err = Files.createTempFile(Path.of("target"), "program", ".err");
  private final Process process;

  public Program(ProcessBuilder builder) throws IOException {
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    process.getOutputStream().close();
  }

  public static Result run(List<String> command) throws Exception {
    try (Program program = new Program(new ProcessBuilder(command))) {
      return program.finish();
    }
  }

  /** Starts a class on this JVM's class path. */
  public static Program java(List<String> options, Class<?> main, List<String> arguments)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(jdkTool("java"), "-XX:TieredStopAtLevel=1"));
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(arguments);
    return new Program(new ProcessBuilder(command));
  }

  public static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Waits for the output to match, and returns the pattern's first group. */
  public String awaitOutput(String regex) throws Exception {
    Pattern pattern = Pattern.compile(regex);
    Await.until(
        "the program prints " + regex,
        () -> !process.isAlive() || pattern.matcher(Files.readString(out)).find());
    Matcher found = pattern.matcher(Files.readString(out));
    assertThat(found.find()).as(Files.readString(err)).isTrue();
    return found.group(1);
  }

  public long pid() {
    return process.pid();
  }

  /** Sends SIGTERM. */
  public void terminate() {
    process.destroy();
  }

  /** Sends SIGKILL, and waits for the end. */
  public Result kill() throws IOException, InterruptedException {
    process.destroyForcibly();
    return finish();
  }

  public Result finish() throws IOException, InterruptedException {
    return finish(Duration.ofMinutes(3));
  }

  public Result finish(Duration patience) throws IOException, InterruptedException {
    assertThat(process.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS))
        .as("the program ends")
        .isTrue();
    return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  @Override
  public void close() throws InterruptedException {
    terminate();
    if (!process.waitFor(1, TimeUnit.MINUTES)) {
      process.destroyForcibly();
    }
  }
}
