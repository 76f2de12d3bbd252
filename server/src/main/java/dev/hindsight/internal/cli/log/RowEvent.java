package dev.hindsight.internal.cli.log;

import java.util.List;
import java.util.Optional;

/**
 * One thing that happened to a row.
 *
 * @param author who did it, in words, if that was recorded
 */
public record RowEvent(Kind kind, String time, Optional<String> author, List<Change> changes) {
  public enum Kind {
    /** The earliest version that the history holds: an insert, or the row as tracking found it. */
    FIRST,
    UPDATED,
    DELETED,
    REVIVED
  }

  /** The values are written as SQL constants. There is none before where there was no row. */
  public record Change(String column, Optional<String> before, String after) {}
}
