package dev.hindsight.internal.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.client.TableListing;
import dev.hindsight.internal.client.TableStatus;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.maintenance.Progress;
import dev.hindsight.internal.maintenance.Verdict;
import dev.hindsight.internal.maintenance.VerdictPrinter;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
      "Checks that each history is well formed and that its open versions match the table, and prints the keys that are not so. It changes nothing. With no table, it also reports each that hindsight status does not show as recording.",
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
    List<TableStatus> others = named.isEmpty() ? notRecording(client, tables) : List.of();
    if (tables.isEmpty() && others.isEmpty()) {
      SqlClient.say(err, "No table of this database is tracked.");
    }
    try (Progress progress = new Progress(out, Main.canDraw())) {
      progress.expect(tables.size());
      for (TableListing table : tables) {
        progress.start(table.name());
        Verdict verdict = Verdict.of(client, table.name());
        progress.clear();
        add(verdict, out);
      }
    }
    others.forEach(table -> add(Verdict.of(table), out));
    return switch (Verdict.worst(verdicts)) {
      case SOUND -> 0;
      case FINDINGS -> 1;
      case UNCHECKED -> 2;
    };
  }

  /** Those that {@code hindsight.tables} shows besides: they were dropped, or are untracked. */
  private static List<TableStatus> notRecording(SqlClient client, List<TableListing> tracked)
      throws SQLException {
    Set<Name> listed = tracked.stream().map(TableListing::name).collect(toSet());
    return TableStatus.ifShown(client).orElse(List.of()).stream()
        .filter(table -> !table.isRecording() && !listed.contains(table.name()))
        .toList();
  }

  private void add(Verdict verdict, PrintWriter out) {
    verdicts.add(verdict);
    if (!json) {
      VerdictPrinter.text(verdict, out);
    }
  }
}
