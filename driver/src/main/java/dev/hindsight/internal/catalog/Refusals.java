package dev.hindsight.internal.catalog;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;

/** The errors for a name that is not the tracked table which a statement needs. */
public final class Refusals {
  private Refusals() {}

  public static HindsightException noSuchTable(Name name) {
    return Problem.NO_SUCH_TABLE.because(
        "relation " + name + " does not exist", "Check its name, its schema and the search_path.");
  }

  public static HindsightException untracked(Name name) {
    return Problem.NOT_TRACKED.because(
        name + " has no system versioning",
        "Start to record its past with ALTER TABLE " + name + " ADD SYSTEM VERSIONING.");
  }
}
