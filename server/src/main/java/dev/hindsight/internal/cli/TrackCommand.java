package dev.hindsight.internal.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "track",
    description = {
      "Adds system versioning to schemas and tables, or gives those that have it the options named. A second run changes nothing, and resumes one that was interrupted.",
      "Exits with 0, with 1 if a table or schema failed, or with 2 if it cannot run."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  export HINDSIGHT_URL='jdbc:hindsight:postgresql://db:5432/shop?user=owner'",
      "  hindsight track --schema public --except sessions --with exclude_cols=password_hash",
      "  hindsight track app.orders app.customers --with retention='7 years'"
    })
final class TrackCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private ConnectionOptions options = new ConnectionOptions();
  @Mixin private TargetOptions targets = new TargetOptions();

  @Option(
      names = "--with",
      paramLabel = "OPTION=VALUE",
      description = "An option of system versioning. It can be repeated.")
  private List<String> with = new ArrayList<>();

  @Option(
      names = "--except",
      paramLabel = "TABLES",
      description = "The tables of a schema to leave out, with commas between them.")
  private List<String> except = new ArrayList<>();

  @Option(
      names = "--history-schema",
      paramLabel = "SCHEMA",
      description = "Where a schema's histories go. The default is its name with _history.")
  private @Nullable String historySchema;

  @Option(
      names = "--require-all",
      description = "Exit with 1 if a table of a schema is passed over, such as one without a key.")
  private boolean requireAll;

  @Override
  public Integer call() throws SQLException {
    CommandLine line = requireNonNull(spec).commandLine();
    targets.requireAny(line);
    Map<String, String> given = given(line);
    return options.withClient(
        ConnectionOptions.warningsTo(line.getErr()),
        client ->
            switch (targets.run(
                line, options, client, (run, target) -> Optional.of(run.track(target, given)))) {
              case DONE -> 0;
              case PASSED_OVER -> requireAll ? 1 : 0;
              case FAILED -> 1;
            });
  }

  /** To keep only the last of two lists of excluded columns would store the first one's. */
  private Map<String, String> given(CommandLine line) {
    List<String> all = new ArrayList<>(with);
    if (!except.isEmpty()) {
      all.add("except=" + String.join(", ", except));
    }
    if (historySchema != null) {
      all.add("history_schema=" + historySchema);
    }
    Map<String, String> given = new LinkedHashMap<>();
    for (String option : all) {
      int equals = option.indexOf('=');
      String name = Ascii.toLowerCase(option.substring(0, Math.max(equals, 0)).strip());
      if (name.isEmpty()) {
        throw new ParameterException(
            line, "--with takes OPTION=VALUE, which " + option + " is not.");
      }
      if (given.put(name, option.substring(equals + 1).strip()) != null) {
        throw new ParameterException(
            line, "The option " + name + " is given twice. Give a list with commas instead.");
      }
    }
    return given;
  }
}
