package dev.hindsight.internal.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Which names Hindsight's functions have in a database. The code and the SQL files use the current
 * names alone, and pass their text through {@link #apply} before it is sent.
 */
public enum StoredNames {
  CURRENT,
  /** As format 1 has them, and format 2 before its first revision. */
  FORMAT_ONE;

  /** For each current name that format 1 does not have, the one that it has. */
  public static final ImmutableMap<String, String> IN_FORMAT_ONE =
      ImmutableMap.<String, String>builder()
          // A table's own objects, whose names end in its id, and a parameter of record_N.
          .put("capture_", "note_")
          .put("key_locks_", "gate_")
          .put("lock_keys_", "order_")
          .put("locks_only", "gates_only")
          // Shared functions.
          .put("hindsight.capture_key", "hindsight.stash")
          .put("hindsight.captured_keys", "hindsight.stashed")
          .put("hindsight.last_part", "hindsight.spilled")
          .put("hindsight.spill_keys", "hindsight.spill")
          .put("hindsight.has_captured_keys", "hindsight.holds_keys")
          .put("hindsight.advisory_key", "hindsight.lock_key")
          .put("hindsight.try_fast_path", "hindsight.unopposed")
          .put("hindsight.close_fast_path", "hindsight.oppose")
          .put("hindsight.lock_commit_in_progress", "hindsight.stamping")
          .put("hindsight.await_commits", "hindsight.settle")
          .put("hindsight.start_counter_check", "hindsight.watch")
          .put("hindsight.uncaptured_writes", "hindsight.unexplained")
          .put("hindsight.row_counters", "hindsight.activity")
          .put("hindsight.schema_match", "hindsight.fit")
          .put("hindsight.match_when_planned", "hindsight.fit_when_planned")
          .put("hindsight.layout", "hindsight.shape")
          .put("hindsight.reset_grants", "hindsight.open_up")
          // These came with format 2.
          .put("hindsight.history_owner", "hindsight.keeper")
          .put("hindsight.is_declared_again", "hindsight.is_declared_anew")
          .put("hindsight.update_coverage", "hindsight.note_coverage")
          .put("hindsight.report_edit", "hindsight.note_edit")
          .buildOrThrow();

  private static final String SCHEMA = "hindsight.";

  private static final Pattern CHANGED =
      Pattern.compile(
          IN_FORMAT_ONE.keySet().stream()
              .map(Pattern::quote)
              .collect(joining("|", "\\b(?:", ")(?![a-z_])")));

  public static StoredNames of(Database database) throws SQLException {
    return StoredSchema.of(database).names();
  }

  /**
   * Puts these names into SQL that has the current ones. The text must be Hindsight's own, with no
   * user's name or value in it yet.
   */
  public String apply(String sql) {
    return this == CURRENT
        ? sql
        : CHANGED.matcher(sql).replaceAll(name -> requireNonNull(IN_FORMAT_ONE.get(name.group())));
  }

  /** The old names of the shared functions, without their schema. */
  static List<String> oldSharedFunctions() {
    return IN_FORMAT_ONE.values().stream()
        .filter(name -> name.startsWith(SCHEMA))
        .map(name -> name.substring(SCHEMA.length()))
        .toList();
  }
}
