package dev.hindsight.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.cli.demo.Demo;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description = "Plays short stories on an embedded PostgreSQL, and removes it afterwards.",
    footerHeading = "%nExamples:%n",
    footer = "  hindsight demo")
final class DemoCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Override
  public Integer call() throws IOException, SQLException {
    new Demo(requireNonNull(spec).commandLine().getOut()).run();
    return 0;
  }
}
