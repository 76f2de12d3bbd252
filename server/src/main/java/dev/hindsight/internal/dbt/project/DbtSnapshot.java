package dev.hindsight.internal.dbt.project;

import dev.hindsight.internal.lexer.Name;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One of a project's snapshots, and whether Hindsight can take it. */
public sealed interface DbtSnapshot {
  String name();

  /**
   * One that Hindsight can take, if the database agrees.
   *
   * @param options Hindsight's options for dbt's config, in the order in which to print them
   * @param databases those that it names besides the project's own
   * @param notes what its owner should know
   */
  record Usable(
      String name,
      Name source,
      Name history,
      Map<String, String> options,
      Set<String> databases,
      List<String> notes)
      implements DbtSnapshot {}

  record Disabled(String name) implements DbtSnapshot {}

  record Refused(String name, String reason, String remedy) implements DbtSnapshot {}
}
