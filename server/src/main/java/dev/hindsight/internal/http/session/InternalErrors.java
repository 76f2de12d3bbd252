package dev.hindsight.internal.http.session;

import dev.hindsight.internal.error.Problem;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports the server's own faults. */
public final class InternalErrors {
  private static final Logger LOG = LoggerFactory.getLogger(InternalErrors.class);

  private InternalErrors() {}

  /**
   * Logs where it happened but not its message, which may quote a value, and words it for a client.
   */
  public static SQLException report(Throwable fault) {
    LOG.error(
        "Internal error: {}{}",
        fault.getClass().getName(),
        Stream.of(fault.getStackTrace())
            .map(frame -> "\n\tat " + frame)
            .collect(Collectors.joining()));
    return Problem.CONNECTION_FAILURE.exception(
        fault instanceof OutOfMemoryError
            ? "The Hindsight server ran out of memory. If the request was to commit, it may have."
            : "The Hindsight server met an internal error, which is in its log. If the request was to commit, it may have.");
  }
}
