package dev.hindsight.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.maintenance.TrackingRun;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "untrack",
    description = {
      "Drops the system versioning of schemas and tables. Their history tables stay. A second run changes nothing, and resumes one that was interrupted.",
      "Exits with 0, with 1 if a table or schema failed, or with 2 if it cannot run."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  export HINDSIGHT_URL='jdbc:hindsight:postgresql://db:5432/shop?user=owner'",
      "  hindsight untrack app.page_views",
      "  hindsight untrack --schema app"
    })
final class UntrackCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private ConnectionOptions options = new ConnectionOptions();
  @Mixin private TargetOptions targets = new TargetOptions();

  @Override
  public Integer call() throws SQLException {
    CommandLine line = requireNonNull(spec).commandLine();
    targets.requireAny(line);
    return options.withClient(
        ConnectionOptions.warningsTo(line.getErr()),
        client ->
            targets.run(line, options, client, TrackingRun::untrack) == TargetOptions.Result.FAILED
                ? 1
                : 0);
  }
}
