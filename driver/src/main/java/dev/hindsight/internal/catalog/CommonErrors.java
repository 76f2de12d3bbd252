package dev.hindsight.internal.catalog;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import java.sql.SQLException;

/** The errors that several parts of Hindsight give. */
public final class CommonErrors {
  private CommonErrors() {}

  public static HindsightException noSuchTable(Name name) {
    return Problem.NO_SUCH_TABLE.because(
        "relation " + name + " does not exist", "Check its name, its schema and the search_path.");
  }

  public static HindsightException inPast(String what) {
    return Problem.READ_ONLY.because(
        "cannot " + what + " while hindsight.as_of is set",
        "Run SET hindsight.as_of = '' first, or use a connection without asOf.");
  }

  /** For a name that is not that of a tracked table. */
  public static HindsightException missingOrUntracked(Database database, Name name)
      throws SQLException {
    return database.holds("to_regclass(?) IS NULL", name) ? noSuchTable(name) : untracked(name);
  }

  public static HindsightException untracked(Name name) {
    return Problem.NOT_TRACKED.because(
        name + " has no system versioning",
        "Start to record its past with ALTER TABLE " + name + " ADD SYSTEM VERSIONING.");
  }
}
