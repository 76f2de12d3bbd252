package dev.hindsight.internal.dbt.project;

import dev.hindsight.internal.dbt.document.BadFileException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A dbt project's snapshots, in the order of their names.
 *
 * @param origin the file that they were read from or by
 * @param database the one that dbt is set up for, if that is known
 */
public record Project(
    Path origin, List<DbtSnapshot> snapshots, Optional<String> database, List<String> warnings) {

  /**
   * What the command line says about a project.
   *
   * @param profileFolders where to look for profiles.yml, first to last
   */
  public record Choices(
      boolean useManifest,
      Optional<String> schema,
      Optional<String> target,
      List<Path> profileFolders) {}

  public Project {
    snapshots = snapshots.stream().sorted(Comparator.comparing(DbtSnapshot::name)).toList();
  }

  public static Project read(Path folder, Choices choices) throws BadFileException {
    Path manifest = folder.resolve("target").resolve("manifest.json");
    if (choices.useManifest() && Files.isRegularFile(manifest)) {
      return fromManifest(manifest, folder, choices);
    }
    if (!Folders.isProject(folder)) {
      throw new BadFileException(
          folder, "there is no dbt_project.yml here. Give the dbt project's own folder.");
    }
    Folders folders = new Folders(folder);
    if (choices.useManifest() && Files.isRegularFile(folders.manifest())) {
      return fromManifest(folders.manifest(), folder, choices);
    }
    Profile profile = Profile.read(folders.project(), choices);
    return new Project(
        folder.resolve("dbt_project.yml"),
        new YamlProject(folders, profile).snapshots(),
        profile.database(),
        List.of());
  }

  private static Project fromManifest(Path file, Path folder, Choices choices)
      throws BadFileException {
    Manifest manifest = new Manifest(file);
    List<DbtSnapshot> snapshots = new ArrayList<>(manifest.snapshots());
    List<String> warnings = new ArrayList<>();
    if (choices.schema().isPresent() || choices.target().isPresent()) {
      warnings.add(
          "the manifest has fixed every name, so --schema and --target have no effect."
              + " Add --no-manifest to use them.");
    }
    if (Folders.isProject(folder)) {
      try {
        // Names are not compared, since they depend on a target, so any schema will do.
        Profile any = new Profile(Optional.of("any"), Optional.empty(), "");
        compare(new YamlProject(new Folders(folder), any).snapshots(), snapshots, warnings);
      } catch (BadFileException e) {
        warnings.add("cannot tell whether the manifest is up to date: " + e.getMessage());
      }
    }
    return new Project(file, snapshots, manifest.database(), warnings);
  }

  /**
   * Warns if the manifest is out of date. It compares contents, because file times do not survive a
   * checkout.
   */
  private static void compare(
      List<DbtSnapshot> files, List<DbtSnapshot> manifest, List<String> warnings) {
    for (DbtSnapshot now : files) {
      Optional<DbtSnapshot> then =
          manifest.stream().filter(it -> it.name().equals(now.name())).findFirst();
      if (then.isEmpty()) {
        if (!(now instanceof DbtSnapshot.Disabled) && !SnapshotRefusal.holdsJinja(now.name())) {
          manifest.add(
              SnapshotRefusal.needsManifest("it is in the project's files, but not in the manifest")
                  .of(now.name()));
        }
      } else if (differ(then.get(), now)) {
        warnings.add(
            now.name()
                + " has other settings in the YAML than in the manifest, whose settings are used."
                + " Run dbt parse, or pass --no-manifest.");
      }
    }
  }

  private static boolean differ(DbtSnapshot then, DbtSnapshot now) {
    if (then instanceof DbtSnapshot.Usable a && now instanceof DbtSnapshot.Usable b) {
      return !a.options().equals(b.options());
    }
    return !(then instanceof DbtSnapshot.Refused || now instanceof DbtSnapshot.Refused)
        && !then.equals(now);
  }
}
