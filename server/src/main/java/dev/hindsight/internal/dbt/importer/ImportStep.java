package dev.hindsight.internal.dbt.importer;

import dev.hindsight.internal.dbt.project.DbtSnapshot;
import java.util.List;

/** What the import does about one snapshot that it can take. */
public record ImportStep(DbtSnapshot.Usable snapshot, Kind kind, List<String> statements) {
  public enum Kind {
    /** dbt's table exists. */
    ADOPT,
    /** dbt has not made its table yet. */
    START,
    /** Tracked already, with other settings. */
    UPDATE,
    UNCHANGED
  }
}
