package dev.hindsight.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.client.TableListing;
import dev.hindsight.internal.maintenance.Progress;
import dev.hindsight.internal.maintenance.Verdict;
import dev.hindsight.internal.maintenance.VerdictPrinter;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "verify",
    description = {
      "Checks that each history is well formed and that its open versions match the table, and prints the keys that are not so. It changes nothing.",
      "Exits with 0 if all is sound, with 1 if there are findings, or with 2 if something could not be checked."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  export HINDSIGHT_URL='jdbc:hindsight:postgresql://db:5432/shop?user=owner'",
      "  hindsight verify",
      "  hindsight verify app.customers --json"
    })
final class VerifyCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private ConnectionOptions options = new ConnectionOptions();

  @Parameters(paramLabel = "TABLE", description = "The default is every tracked table.")
  private List<String> named = new ArrayList<>();

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  private final List<Verdict> verdicts = new ArrayList<>();

  @Override
  public Integer call() throws SQLException, IOException {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    PrintWriter err = requireNonNull(spec).commandLine().getErr();
    int code;
    try {
      code =
          options.withClient(ConnectionOptions.warningsTo(err), client -> check(client, out, err));
    } catch (SQLException e) {
      if (json) {
        VerdictPrinter.json(verdicts, Optional.of(String.valueOf(e.getMessage())), out);
      }
      throw e;
    }
    if (json) {
      VerdictPrinter.json(verdicts, Optional.empty(), out);
    }
    return code;
  }

  private int check(SqlClient client, PrintWriter out, PrintWriter err) throws SQLException {
    List<TableListing> tables =
        named.isEmpty() ? TableListing.all(client) : TableListing.named(client, named);
    if (tables.isEmpty()) {
      SqlClient.say(err, "No table of this database is tracked.");
    }
    try (Progress progress = new Progress(out, Main.canDraw())) {
      progress.expect(tables.size());
      for (TableListing table : tables) {
        progress.start(table.name());
        Verdict verdict = Verdict.of(client, table.name());
        progress.clear();
        verdicts.add(verdict);
        if (!json) {
          VerdictPrinter.text(verdict, out);
        }
      }
    }
    return switch (Verdict.worst(verdicts)) {
      case SOUND -> 0;
      case FINDINGS -> 1;
      case UNCHECKED -> 2;
    };
  }
}
