package dev.hindsight.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.client.TableListing;
import dev.hindsight.internal.client.TableStatus;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.maintenance.StatusPrinter;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.Connection;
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
    name = "status",
    description = {
      "Shows whether each table is being recorded, and the remedy for each that is not. It compares no rows, and any role may run it.",
      "Exits with 0 if every table is recording, with 1 if one needs repair, has ended or is untracked, or with 2 if it cannot tell."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  export HINDSIGHT_URL='jdbc:hindsight:postgresql://db:5432/shop?user=monitor'",
      "  hindsight status",
      "  hindsight status app.customers --json"
    })
final class StatusCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private ConnectionOptions options = new ConnectionOptions();

  @Parameters(paramLabel = "TABLE", description = "The default is every table in hindsight.tables.")
  private List<String> named = new ArrayList<>();

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Override
  public Integer call() throws SQLException, IOException {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    PrintWriter err = requireNonNull(spec).commandLine().getErr();
    List<TableStatus> tables;
    try (Connection connection = options.connect()) {
      tables = chosen(new SqlClient(connection, ConnectionOptions.warningsTo(err)));
    } catch (SQLException e) {
      if (json) {
        StatusPrinter.json(List.of(), Optional.of(String.valueOf(e.getMessage())), out);
      }
      throw e;
    }
    if (json) {
      StatusPrinter.json(tables, Optional.empty(), out);
    } else if (tables.isEmpty()) {
      SqlClient.say(err, "No table of this database is tracked.");
    } else {
      StatusPrinter.text(tables, out);
    }
    return tables.stream().allMatch(TableStatus::isRecording) ? 0 : 1;
  }

  private List<TableStatus> chosen(SqlClient client) throws SQLException {
    List<TableStatus> all = TableStatus.all(client);
    List<Name> names = new ArrayList<>();
    for (String argument : named) {
      // A table that was dropped has only its name left, and this role may not use every schema.
      Optional<Name> shown =
          all.stream()
              .map(TableStatus::name)
              .filter(name -> name.toString().equals(argument))
              .findAny();
      Name name = shown.isPresent() ? shown.get() : TableListing.find(client, argument);
      if (all.stream().noneMatch(table -> table.name().equals(name))) {
        throw Problem.NOT_TRACKED.because(
            name + " is not tracked", "Run ALTER TABLE " + name + " ADD SYSTEM VERSIONING.");
      }
      names.add(name);
    }
    return all.stream().filter(table -> named.isEmpty() || names.contains(table.name())).toList();
  }
}
