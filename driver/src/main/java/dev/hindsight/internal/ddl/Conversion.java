package dev.hindsight.internal.ddl;

/** How a column's present values came by their type. */
sealed interface Conversion {
  /** By a cast. */
  record Cast() implements Conversion {}

  /** By this expression over the row. */
  record Using(String expression) implements Conversion {}

  /**
   * By a statement that Hindsight did not see, which may have had any USING.
   *
   * @param sameRows false for a table that has taken another's name, whose rows may all be others
   */
  record Unseen(boolean sameRows) implements Conversion {}

  /** They always had this type. The history is adopted, and has another type for the column. */
  record None() implements Conversion {}
}
