package dev.hindsight.internal.cli;

import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code hindsight} command. */
@Command(
    name = "hindsight",
    description = "Gives plain PostgreSQL a memory.",
    mixinStandardHelpOptions = true)
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Main()).execute(args));
  }
}
