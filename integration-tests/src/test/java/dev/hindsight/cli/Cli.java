package dev.hindsight.cli;

import dev.hindsight.internal.cli.Main;
import dev.hindsight.testing.Program;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Runs the command line in this JVM. */
final class Cli {
  private Cli() {}

  static Program.Result run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code = Main.run(new PrintWriter(out), new PrintWriter(err), arguments);
    return new Program.Result(
        code, out.toString().replace(System.lineSeparator(), "\n"), err.toString());
  }
}
