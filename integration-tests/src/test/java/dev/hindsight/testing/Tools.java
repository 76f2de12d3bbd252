package dev.hindsight.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** PostgreSQL's client programs, from the folder that {@code -Dpostgres.bin} names. */
public final class Tools {
  private Tools() {}

  public static String path(String program) {
    return Path.of(System.getProperty("postgres.bin"), program).toString();
  }

  public static Program.Result attempt(
      String program, int port, String role, TestDatabase database, List<String> arguments)
      throws Exception {
    List<String> command = new ArrayList<>(List.of(path(program)));
    command.add("--dbname=postgresql://" + role + "@127.0.0.1:" + port + "/" + database.name());
    command.addAll(arguments);
    return Program.run(command);
  }

  public static void run(
      String program, int port, String role, TestDatabase database, List<String> arguments)
      throws Exception {
    Program.Result result = attempt(program, port, role, database, arguments);
    assertThat(result.code()).as(program + " " + arguments + ": " + result.err()).isZero();
  }
}
