package dev.hindsight.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.maintenance.CountsPrinter;
import dev.hindsight.internal.maintenance.Progress;
import dev.hindsight.internal.maintenance.SnapshotRun;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "snapshot",
    description = {
      "Records the writes that did not pass through Hindsight, as dbt snapshot would, and applies retention. Each table is one transaction.",
      "Exits with 0, with 1 if a table failed, or with 2 if it cannot run."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  export HINDSIGHT_URL='jdbc:hindsight:postgresql://db:5432/shop?user=owner'",
      "  hindsight snapshot",
      "  hindsight snapshot app.customers app.products --dry-run"
    })
final class SnapshotCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private ConnectionOptions options = new ConnectionOptions();

  @Parameters(
      paramLabel = "TABLE",
      description = "The default is every tracked table that the role can read.")
  private List<String> named = new ArrayList<>();

  @Option(names = "--dry-run", description = "Count the changes, and record nothing.")
  private boolean dryRun;

  @Override
  public Integer call() throws SQLException {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    PrintWriter err = requireNonNull(spec).commandLine().getErr();
    try (Progress progress = new Progress(out, Main.canDraw())) {
      return options.withClient(
          warning -> {
            progress.clear();
            ConnectionOptions.warningsTo(err).accept(warning);
          },
          client -> {
            List<Name> tables = SnapshotRun.tables(client, named);
            if (tables.isEmpty()) {
              SqlClient.say(err, "No table that this role can read is tracked.");
              return 0;
            }
            boolean succeeded =
                SnapshotRun.run(
                    client, tables, dryRun, new CountsPrinter(tables, out, err, progress));
            if (dryRun) {
              SqlClient.say(err, "This was a dry run: nothing was recorded.");
            }
            return succeeded ? 0 : 1;
          });
    }
  }
}
