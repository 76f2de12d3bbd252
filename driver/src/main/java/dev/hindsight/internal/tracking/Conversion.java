package dev.hindsight.internal.tracking;

/** How a column's present values came by their type. */
sealed interface Conversion {
  /** By a cast, or by being written anew, as those of a table that has taken another's name are. */
  record Cast() implements Conversion {}

  /** By this expression over the row. */
  record Using(String expression) implements Conversion {}

  /** By a statement that Hindsight did not see, which may have had any USING. */
  record Unseen() implements Conversion {}

  /** They have had it all along. It is a continued history that has another. */
  record None() implements Conversion {}
}
