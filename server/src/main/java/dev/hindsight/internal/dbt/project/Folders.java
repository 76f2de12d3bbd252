package dev.hindsight.internal.dbt.project;

import static java.nio.file.FileVisitOption.FOLLOW_LINKS;

import com.google.common.base.Ascii;
import com.google.common.collect.Streams;
import dev.hindsight.internal.dbt.document.BadFileException;
import dev.hindsight.internal.dbt.document.Node;
import dev.hindsight.internal.dbt.document.TextFile;
import dev.hindsight.internal.dbt.document.YamlFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** A project's dbt_project.yml, and the files that dbt would read by it. */
final class Folders {
  /**
   * A file of the project.
   *
   * @param folders those between its configured path and it, by which configs are inherited
   */
  record File(Path path, List<String> folders) {
    String stem() {
      return path.getFileName().toString().replaceFirst("\\.[^.]*$", "");
    }
  }

  /** A line of .dbtignore, which follows .gitignore. */
  private record Rule(PathMatcher matcher, boolean ignores) {}

  private final Path root;
  private final Node project;
  private final List<Rule> rules = new ArrayList<>();

  Folders(Path root) throws BadFileException {
    this.root = root;
    project = YamlFile.read(root.resolve("dbt_project.yml"));
    Path ignore = root.resolve(".dbtignore");
    if (Files.isRegularFile(ignore)) {
      List<String> lines = TextFile.read(ignore).lines().map(String::strip).toList();
      for (int i = 0; i < lines.size(); i++) {
        if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
          rules.add(rule(lines.get(i), new Node.Place(ignore, i + 1)));
        }
      }
    }
  }

  static boolean isProject(Path folder) {
    return Files.isRegularFile(folder.resolve("dbt_project.yml"));
  }

  Node project() {
    return project;
  }

  /** The files of one kind of path ("model", "seed", ...) that have one of these endings. */
  List<File> files(String kind, String... endings) throws BadFileException {
    List<File> files = new ArrayList<>();
    for (Path base : paths(kind + "-paths", kind.equals("analysis") ? "analyses" : kind + "s")) {
      for (Path path : walk(base, Integer.MAX_VALUE)) {
        String name = Ascii.toLowerCase(path.getFileName().toString());
        if (Files.isRegularFile(path)
            && Stream.of(endings).anyMatch(name::endsWith)
            && !Set.of('.', '#', '~').contains(name.charAt(0))
            && !isIgnored(path)) {
          List<String> parts = Streams.stream(base.relativize(path)).map(Path::toString).toList();
          files.add(new File(path, parts.subList(0, parts.size() - 1)));
        }
      }
    }
    return files;
  }

  /** The packages that dbt deps has installed. */
  List<Path> packages() throws BadFileException {
    Path base = paths("packages-install-path", "dbt_packages").get(0);
    return walk(base, 1).stream().filter(Folders::isProject).toList();
  }

  boolean usesPackages() {
    return Stream.of("packages.yml", "dependencies.yml").map(root::resolve).anyMatch(Files::exists);
  }

  Path manifest() throws BadFileException {
    return paths("target-path", "target").get(0).resolve("manifest.json");
  }

  private List<Path> paths(String key, String otherwise) throws BadFileException {
    List<Path> paths = new ArrayList<>();
    for (Node item : project.get(key).items()) {
      try {
        String path = SnapshotRefusal.literal(item).orElse(otherwise);
        paths.add(root.resolve(path.replace('\\', '/')).normalize());
      } catch (SnapshotRefusal | InvalidPathException e) {
        throw item.error(key + " must be a plain path, without Jinja.");
      }
    }
    return paths.isEmpty() ? List.of(root.resolve(otherwise).normalize()) : paths;
  }

  private static List<Path> walk(Path base, int depth) throws BadFileException {
    if (!Files.isDirectory(base)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(base, depth, FOLLOW_LINKS)) {
      return paths.filter(path -> !path.equals(base)).sorted().toList();
    } catch (IOException | UncheckedIOException e) {
      throw new BadFileException(base, "cannot be listed (" + e.getMessage() + ").");
    }
  }

  private boolean isIgnored(Path path) {
    Path relative = root.toAbsolutePath().normalize().relativize(path.toAbsolutePath().normalize());
    boolean ignored = false;
    for (Rule rule : rules) {
      ignored = rule.matcher().matches(relative) ? rule.ignores() : ignored;
    }
    return ignored;
  }

  private Rule rule(String line, Node.Place place) throws BadFileException {
    String pattern = line.replaceFirst("^!", "").replaceFirst("/$", "");
    String glob =
        (pattern.contains("/") ? pattern.replaceFirst("^/", "") : "**/" + pattern)
            .replaceAll("[{}]", "\\\\$0")
            .replace("**/", "{,**/}");
    try {
      return new Rule(
          root.getFileSystem().getPathMatcher("glob:" + glob + "{,/**}"), !line.startsWith("!"));
    } catch (PatternSyntaxException e) {
      throw new BadFileException(place, "this is no pattern: " + e.getDescription() + ".");
    }
  }
}
