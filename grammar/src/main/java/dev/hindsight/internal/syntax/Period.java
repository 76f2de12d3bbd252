package dev.hindsight.internal.syntax;

/** The forms of {@code FOR SYSTEM_TIME}. */
public enum Period {
  AS_OF,
  FROM_TO,
  BETWEEN,
  BETWEEN_SYMMETRIC,
  CONTAINED_IN,
  ALL,
  /** No period: it compares the table at two times. */
  DIFF
}
