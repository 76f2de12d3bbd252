package dev.hindsight.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The SQL that makes what all tracked tables of a database share. */
public final class SchemaScripts {
  /** In the order in which they depend on each other. They keep whatever is there already. */
  public static final List<String> INSTALL =
      Stream.of(
              "periods",
              "fit",
              "tracking",
              "access",
              "stash",
              "locks",
              "watch",
              "times",
              "removals",
              "coverage",
              "declarations",
              "continued",
              "grants")
          .map(part -> read("schema/" + part))
          .toList();

  /**
   * A database that lacks one of these counts as incomplete, until the schema's owner completes it.
   */
  static final List<String> FUNCTIONS = created("FUNCTION");

  static final List<String> RELATIONS = created("(?:TABLE IF NOT EXISTS|VIEW)");

  private SchemaScripts() {}

  /** Takes format 1 to the present one. */
  public static List<String> upgrade() {
    return Stream.of(List.of(read("upgrade/before")), INSTALL, List.of(read("upgrade/after")))
        .flatMap(List::stream)
        .toList();
  }

  private static List<String> created(String kind) {
    Pattern create = Pattern.compile("(?m)^CREATE (?:OR REPLACE )?" + kind + " hindsight\\.(\\w+)");
    return INSTALL.stream()
        .flatMap(script -> create.matcher(script).results())
        .map(found -> found.group(1))
        .distinct()
        .toList();
  }

  private static String read(String name) {
    try {
      return Resources.toString(Resources.getResource(SchemaScripts.class, name + ".sql"), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
