package dev.hindsight.testing;

import static org.assertj.core.api.Assumptions.assumeThat;

/**
 * The pgjdbc on the class path, which {@code -Poldest-pgjdbc} swaps for one with faults of its own.
 */
public final class Pgjdbc {
  private Pgjdbc() {}

  public static boolean isOldest() {
    return new org.postgresql.Driver().getMinorVersion() == 3;
  }

  /** The oldest cuts a BEGIN ATOMIC body at its semicolons, with or without Hindsight. */
  public static void assumeItCanSend(String sql, FrontEnd frontEnd) {
    assumeThat(isOldest() && frontEnd != FrontEnd.SIMPLE_PROTOCOL && sql.contains("BEGIN ATOMIC"))
        .as("a body that this pgjdbc cannot send")
        .isFalse();
  }
}
