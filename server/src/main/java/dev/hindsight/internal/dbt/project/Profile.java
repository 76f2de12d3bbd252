package dev.hindsight.internal.dbt.project;

import com.google.common.base.Ascii;
import dev.hindsight.internal.dbt.document.BadFileException;
import dev.hindsight.internal.dbt.document.Node;
import dev.hindsight.internal.dbt.document.YamlFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/**
 * The two things that names depend on in profiles.yml. Hosts and passwords are never used.
 *
 * @param missing why there is no schema, if there is none
 */
record Profile(Optional<String> schema, Optional<String> database, String missing) {
  static Profile read(Node project, Project.Choices choices) throws BadFileException {
    if (choices.schema().isPresent()) {
      return new Profile(choices.schema(), Optional.empty(), "");
    }
    Optional<Path> file =
        choices.profileFolders().stream()
            .map(folder -> folder.resolve("profiles.yml"))
            .filter(Files::isRegularFile)
            .findFirst();
    if (file.isEmpty()) {
      return unknown("no profiles.yml was found");
    }
    Optional<String> name = constant(project.get("profile"));
    Node profile = YamlFile.read(file.get()).get(name.orElse(""));
    if (!profile.isPresent()) {
      return unknown(file.get() + " does not have the project's profile");
    }
    Node chosen = profile.get("target");
    Optional<String> target =
        choices.target().isPresent() || !chosen.isPresent()
            ? choices.target().or(() -> Optional.of("default"))
            : constant(chosen);
    if (target.isEmpty()) {
      return unknown("Jinja chooses the target (" + chosen.place() + ") and --target is not given");
    }
    Node outputs = profile.get("outputs");
    Node output = outputs.get(target.get());
    if (!output.isPresent()) {
      throw outputs.error(
          "there is no target \"%s\". Pass --target with one of %s."
              .formatted(target.get(), String.join(", ", outputs.fields().keySet())));
    }
    String type = constant(output.get("type")).orElse("postgres");
    if (!isPostgres(type)) {
      throw output.error("this target is for " + type + ". Pass --target with one for postgres.");
    }
    return new Profile(
        constant(output.get("schema")),
        constant(output.get("dbname").or(output.get("database"))),
        "the profile's schema is missing or is Jinja (" + output.get("schema").place() + ")");
  }

  /** These adapters are built on dbt-postgres, and talk to real PostgreSQL. */
  static boolean isPostgres(String adapter) {
    return Set.of("postgres", "alloydb", "timescaledb").contains(Ascii.toLowerCase(adapter));
  }

  String requireSchema() throws SnapshotRefusal {
    return schema.orElseThrow(
        () ->
            new SnapshotRefusal(
                "its name depends on the target's schema, but " + missing, "Pass --schema."));
  }

  private static Profile unknown(String why) {
    return new Profile(Optional.empty(), Optional.empty(), why);
  }

  private static Optional<String> constant(Node value) throws BadFileException {
    return value.text().filter(text -> !SnapshotRefusal.holdsJinja(text));
  }
}
