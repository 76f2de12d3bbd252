package dev.hindsight.internal.plan;

import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.splice.Rewrite;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What to send for one statement, and what its transaction must then do. Immutable.
 *
 * @param captured the tracking ids of the tables whose keys the SQL stashes
 * @param counterCheck why it may write tracked rows without stashing their keys, if it may
 * @param defers whether it may leave checks or triggers for the commit
 * @param standalone whether it must not be put in a transaction block that the client did not open
 * @param migrates whether it may alter or drop a table, or change who may use one
 * @param inPast whether it runs under {@code hindsight.as_of}, and so must leave tracked tables as
 *     they are
 */
public record Plan(
    Outline outline,
    Rewrite sql,
    Reply reply,
    Set<Integer> captured,
    Optional<String> counterCheck,
    boolean defers,
    boolean standalone,
    boolean migrates,
    boolean inPast,
    List<PastRead> pastReads,
    List<String> warnings) {

  /** How the reply to the SQL differs from the reply to the user's statement. */
  public enum Reply {
    SAME,
    /** Its rows have one more column at the end. */
    EXTRA_COLUMN,
    /** It has a row for each one written, where the user's has only their count. */
    EXTRA_ROWS,
    /** It is one row that holds the user's count. */
    COUNT_AS_ROW;

    /** Whether the user's statement has only a count, which the rows stand for. */
    public boolean standsForCount() {
      return this == EXTRA_ROWS || this == COUNT_AS_ROW;
    }
  }

  /** Whether it can be sent as the client wrote it, with no need for the session to know. */
  public boolean isInert() {
    return (outline.kind() == StatementKind.ROWS || outline.kind() == StatementKind.OTHER)
        && !sql.isChanged()
        && !writesHistory()
        && warnings.isEmpty()
        && !outline.functions().contains("set_config")
        && outline.preparedName().isEmpty();
  }

  /** The same, with a reason for the row-counter check. */
  public Plan withCounterCheck(String cause) {
    return new Plan(
        outline,
        sql,
        reply,
        captured,
        Optional.of(cause),
        defers,
        standalone,
        migrates,
        inPast,
        pastReads,
        warnings);
  }

  /** Whether its transaction may have something to record. */
  public boolean writesHistory() {
    return !captured.isEmpty() || counterCheck.isPresent();
  }
}
