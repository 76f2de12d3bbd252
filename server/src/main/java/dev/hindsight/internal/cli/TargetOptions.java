package dev.hindsight.internal.cli;

import com.google.common.collect.Comparators;
import dev.hindsight.internal.client.LoadProgress;
import dev.hindsight.internal.client.SchemaProgress;
import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.client.Target;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.maintenance.TrackingRun;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The arguments that {@code track} and {@code untrack} share, and how both go through them. */
final class TargetOptions {
  /** Gives the statement for a target, if it needs one. */
  interface Statements {
    Optional<String> of(TrackingRun run, Target target) throws SQLException;
  }

  /** How a run has ended. */
  enum Result {
    DONE,
    PASSED_OVER,
    FAILED
  }

  @Parameters(paramLabel = "NAME", description = "A table or a schema.")
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--schema",
      paramLabel = "SCHEMA",
      description = "A schema, even if a table has the same name. It can be repeated.")
  private List<String> schemas = new ArrayList<>();

  @Option(names = "--dry-run", description = "Print the statements, and run none.")
  private boolean dryRun;

  void requireAny(CommandLine line) {
    if (names.isEmpty() && schemas.isEmpty()) {
      throw new ParameterException(line, "Name at least one table or schema.");
    }
  }

  /** A target that fails does not stop the others. */
  Result run(
      CommandLine line, ConnectionOptions connection, SqlClient client, Statements statements)
      throws SQLException {
    PrintWriter out = line.getOut();
    Result result = Result.DONE;
    for (Target target : Target.of(client, schemas, names)) {
      // An earlier target may have been this table's schema.
      TrackingRun run = new TrackingRun(client);
      Optional<String> statement = statements.of(run, target);
      if (statement.isEmpty()) {
        SqlClient.say(out, (dryRun ? "-- " : "") + target.name() + " is not tracked.");
      } else if (dryRun) {
        SqlClient.say(out, HindsightException.printable(statement.get()) + ";");
      } else {
        LoadProgress.Reading tables =
            target instanceof Target.Schema
                ? new SchemaProgress(client, target.name())
                : unused -> List.of();
        Work watched =
            () -> {
              LoadProgress progress = connection.watchLoads(line.getErr(), tables);
              try (progress) {
                return run.run(target, statement.get());
              }
            };
        Result one = attempt(line, client, watched, target);
        result = Comparators.max(result, one);
      }
    }
    return result;
  }

  private interface Work {
    List<TrackingRun.Outcome> run() throws SQLException;
  }

  private static Result attempt(CommandLine line, SqlClient client, Work work, Target target)
      throws SQLException {
    List<TrackingRun.Outcome> outcomes;
    try {
      outcomes = work.run();
    } catch (SQLException e) {
      if (client.isFatal(e) || isMistake(e)) {
        throw e;
      }
      SqlClient.say(line.getErr(), "hindsight: " + shown(target.name()) + ": " + e.getMessage());
      return Result.FAILED;
    }
    if (outcomes.isEmpty()) {
      SqlClient.say(
          line.getOut(), "The schema " + shown(target.name()) + " has no tables to list.");
    }
    int width = outcomes.stream().mapToInt(it -> shown(it.table()).length()).max().orElse(1);
    for (TrackingRun.Outcome it : outcomes) {
      String row =
          String.format(
              Locale.ROOT,
              "%-" + width + "s  %-11s  %s",
              shown(it.table()),
              it.outcome(),
              shown(it.detail()));
      SqlClient.say(line.getOut(), row.stripTrailing());
    }
    return outcomes.stream().anyMatch(TrackingRun.Outcome::isPassedOver)
        ? Result.PASSED_OVER
        : Result.DONE;
  }

  /** A mistyped option, table or column is a fault of the command's arguments. */
  private static boolean isMistake(SQLException error) {
    return Stream.of(
            Problem.INVALID_OPTION, Problem.NO_SUCH_TABLE, Problem.NO_SUCH_COLUMN, Problem.SYNTAX)
        .anyMatch(problem -> problem.matches(error));
  }

  private static String shown(Object text) {
    return HindsightException.printable(text.toString());
  }
}
