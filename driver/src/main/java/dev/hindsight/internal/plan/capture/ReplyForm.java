package dev.hindsight.internal.plan.capture;

/** How the reply to the rewritten SQL differs from the reply to the user's statement. */
public enum ReplyForm {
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
