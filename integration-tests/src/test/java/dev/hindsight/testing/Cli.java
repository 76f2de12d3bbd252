package dev.hindsight.testing;

import dev.hindsight.internal.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Runs the command line in this JVM. */
public final class Cli {
  private Cli() {}

  public static Program.Result run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code = Main.run(new PrintWriter(out), new PrintWriter(err), arguments);
    return new Program.Result(
        code, out.toString().replace(System.lineSeparator(), "\n"), err.toString());
  }
}
