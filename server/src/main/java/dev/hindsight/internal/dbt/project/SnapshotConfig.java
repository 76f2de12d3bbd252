package dev.hindsight.internal.dbt.project;

import com.google.common.base.Ascii;
import dev.hindsight.internal.dbt.document.BadFileException;
import dev.hindsight.internal.dbt.document.Node;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Tokens;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Turns a snapshot's merged config into Hindsight's options. */
final class SnapshotConfig {
  private static final List<String> HARD_DELETES = List.of("ignore", "invalidate", "new_record");
  private static final List<String> META_COLUMNS =
      List.of("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to", "dbt_is_deleted");

  private SnapshotConfig() {}

  /**
   * @param isCustomStrategy whether a macro may define a strategy, which is otherwise a typo
   */
  static Map<String, String> options(Node config, Predicate<String> isCustomStrategy)
      throws SnapshotRefusal, BadFileException {
    Map<String, String> options = new LinkedHashMap<>();
    String strategy = strategy(config, isCustomStrategy);
    options.put(
        "unique_key", sql(config, "unique_key").orElseThrow(() -> lacks(config, "unique_key")));
    options.put("strategy", strategy);
    sql(config, "updated_at").ifPresent(value -> options.put("updated_at", value));
    if (strategy.equals("check")) {
      String checked = sql(config, "check_cols").orElseThrow(() -> lacks(config, "check_cols"));
      options.put("check_cols", Ascii.equalsIgnoreCase(checked, "all") ? "all" : checked);
    } else if (!options.containsKey("updated_at")) {
      throw lacks(config, "updated_at");
    }
    options.put("hard_deletes", hardDeletes(config));
    SnapshotRefusal.literal(config.get("dbt_valid_to_current"))
        .ifPresent(value -> options.put("dbt_valid_to_current", value));

    Node names = config.get("snapshot_meta_column_names");
    if (names instanceof Node.Scalar) {
      SnapshotRefusal.literal(names);
    }
    for (Map.Entry<String, Node> name : names.fields().entrySet()) {
      if (!META_COLUMNS.contains(name.getKey())) {
        throw notOneOf(name.getValue(), name.getKey(), META_COLUMNS);
      }
    }
    for (String column : META_COLUMNS) {
      SnapshotRefusal.literal(names.get(column)).ifPresent(value -> options.put(column, value));
    }
    return options;
  }

  /** What dbt does for this snapshot and Hindsight will not. */
  static List<String> notes(Node config, boolean readsModel) throws BadFileException {
    List<String> notes = new ArrayList<>();
    if (readsModel) {
      notes.add("its source is built by dbt, so run hindsight snapshot after each dbt run.");
    }
    for (String hook : List.of("pre-hook", "post-hook")) {
      if (!config.get(hook).or(config.get(hook.replace('-', '_'))).items().isEmpty()) {
        notes.add("Hindsight does not run its " + hook + ".");
      }
    }
    return notes;
  }

  private static String strategy(Node config, Predicate<String> isCustom)
      throws SnapshotRefusal, BadFileException {
    Node node = config.get("strategy");
    String strategy = SnapshotRefusal.literal(node).orElseThrow(() -> lacks(config, "strategy"));
    List<String> known = List.of("timestamp", "check");
    if (known.contains(strategy)) {
      return strategy;
    }
    if (isCustom.test(strategy)) {
      throw new SnapshotRefusal(
          "its strategy, " + strategy + ", is a macro",
          "Use timestamp or check, or leave this snapshot to dbt.");
    }
    if (known.contains(Ascii.toLowerCase(strategy))) {
      return Ascii.toLowerCase(strategy);
    }
    throw notOneOf(node, strategy, known);
  }

  private static String hardDeletes(Node config) throws SnapshotRefusal, BadFileException {
    Node mode = config.get("hard_deletes");
    Node legacy = config.get("invalidate_hard_deletes");
    Optional<String> given = SnapshotRefusal.literal(mode).map(Ascii::toLowerCase);
    if (given.isEmpty()) {
      return SnapshotRefusal.flag(legacy, false) ? "invalidate" : "ignore";
    }
    if (legacy.isPresent()) {
      throw legacy.error(
          "invalidate_hard_deletes is set along with hard_deletes ("
              + mode.place()
              + "). Remove one.");
    }
    if (!HARD_DELETES.contains(given.get())) {
      throw notOneOf(mode, given.get(), HARD_DELETES);
    }
    return given.get();
  }

  /** One expression or a list of them, as a list with commas. */
  private static Optional<String> sql(Node config, String key)
      throws SnapshotRefusal, BadFileException {
    List<String> expressions = new ArrayList<>();
    for (Node item : config.get(key).items()) {
      Tokens tokens = Tokens.of(SnapshotRefusal.literal(item).orElse(""), Dialect.POSTGRES);
      if (tokens.size() == 0 || !tokens.isWellFormed()) {
        throw item.error(
            key + " needs a column or an expression, with its quotes and brackets closed.");
      }
      // Without a trailing comment, which would swallow the entries after it.
      expressions.add(tokens.text(tokens.all()));
    }
    return Optional.of(String.join(", ", expressions)).filter(list -> !list.isEmpty());
  }

  private static BadFileException lacks(Node config, String key) {
    return config.error(
        "this snapshot has no " + key + ". Set it under config, or in dbt_project.yml.");
  }

  private static BadFileException notOneOf(Node node, String found, List<String> choices) {
    return node.error(
        "expected one of " + String.join(", ", choices) + ", but found \"" + found + "\".");
  }
}
