package dev.hindsight.internal.plan;

import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.splice.Rewrite;
import java.util.Optional;
import java.util.Set;

/**
 * What to send for one statement, and what its transaction must then do. Immutable.
 *
 * @param noted the tracking ids of the tables whose keys the SQL stashes
 * @param watch why it may write tracked rows without stashing their keys, if it may
 * @param defers whether it may leave checks or triggers for the commit
 * @param standalone whether it must not be put in a transaction block that the client did not open
 */
public record Plan(
    Outline outline,
    Rewrite sql,
    Reply reply,
    Set<Integer> noted,
    Optional<String> watch,
    boolean defers,
    boolean standalone) {

  /** How the reply to the SQL differs from the reply to the user's statement. */
  public enum Reply {
    SAME,
    /** Its rows have one more column at the end. */
    EXTRA_COLUMN,
    /** It has rows where the user's has only a count. */
    EXTRA_ROWS,
    /** It is one row that holds the user's count. */
    COUNT_AS_ROW
  }

  /** Whether its transaction may have something to record. */
  public boolean writesHistory() {
    return !noted.isEmpty() || watch.isPresent();
  }
}
