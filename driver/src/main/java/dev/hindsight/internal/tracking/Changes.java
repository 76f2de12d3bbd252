package dev.hindsight.internal.tracking;

import dev.hindsight.internal.error.HindsightException;
import java.sql.SQLException;
import java.util.Optional;

/** What the open transaction must do because tracking changed in it. */
public interface Changes {
  /** Compare the table whole at the commit. */
  void compareWhole(int id);

  /** The table has a new id, and whatever was due under the old one still is. */
  void replaced(int id, int successor);

  /**
   * Fail the commit with this error unless the table's key is unique again by then; none lifts
   * that.
   */
  void needsUniqueKey(String oid, Optional<HindsightException> refusal);

  /** The table was not tracked before, so other processes do not yet record it. */
  void started(int id);

  /** Record the table's pending writes now, because its functions are about to go. */
  void recordNow(int id) throws SQLException;
}
