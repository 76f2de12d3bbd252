package dev.hindsight.internal.pgwire.session;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.pgwire.message.Diagnostic;
import java.sql.SQLException;

/** An error that PostgreSQL sent, with all its fields. */
public final class ServerError extends SQLException {
  private static final long serialVersionUID = 1L;
  private static final String PREFIX = "ERROR: ";
  private static final String HINT = "\n  Hint: ";

  private final transient Diagnostic diagnostic;

  ServerError(Diagnostic diagnostic) {
    super(PREFIX + diagnostic.get(Diagnostic.MESSAGE), diagnostic.get(Diagnostic.STATE));
    this.diagnostic = diagnostic;
  }

  Diagnostic diagnostic() {
    return diagnostic;
  }

  /** What to tell the client of an error that was Hindsight's, or that its SQL met. */
  static Diagnostic forClient(SQLException error) {
    if (error instanceof ServerError server) {
      return server.diagnostic.without(Diagnostic.POSITION);
    }
    return worded("ERROR", error);
  }

  /** The same for an error of Hindsight's that ends the connection. */
  public static Diagnostic fatal(HindsightException error) {
    return worded("FATAL", error);
  }

  private static Diagnostic worded(String severity, SQLException error) {
    String text = String.valueOf(error.getMessage());
    int from = text.startsWith(PREFIX) ? PREFIX.length() : 0;
    int hint = text.indexOf(HINT);
    Diagnostic worded =
        Diagnostic.of(
            severity,
            Problem.INTERNAL_ERROR,
            text.substring(from, hint < 0 ? text.length() : hint));
    if (error.getSQLState() != null) {
      worded = worded.with(Diagnostic.STATE, error.getSQLState());
    }
    return hint < 0 ? worded : worded.with(Diagnostic.HINT, text.substring(hint + HINT.length()));
  }
}
