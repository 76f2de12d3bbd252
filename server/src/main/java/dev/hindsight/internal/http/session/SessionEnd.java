package dev.hindsight.internal.http.session;

import dev.hindsight.internal.error.Problem;
import java.sql.SQLException;

/** Why a session is over. Whatever the reason, its open transaction is rolled back. */
public enum SessionEnd {
  CLOSED(Problem.CONNECTION_CLOSED, "the client closed it"),
  DISCONNECTED(Problem.CONNECTION_CLOSED, "the client's socket closed"),
  IDLE(Problem.CONNECTION_CLOSED, "it was idle for longer than the server's --idle-timeout"),
  IDLE_IN_TRANSACTION(
      Problem.CONNECTION_CLOSED,
      "it was idle in a transaction for longer than the server's --idle-transaction-timeout"),
  BACKEND_LOST(Problem.CONNECTION_CLOSED, "its connection to PostgreSQL was lost"),
  BAD_REQUEST(Problem.PROTOCOL_VIOLATION, "a request was malformed or out of order"),
  FAULT(Problem.CONNECTION_FAILURE, "the server met an internal error"),
  SHUTDOWN(Problem.CONNECTION_CLOSED, "the server is shutting down");

  private final Problem problem;
  private final String reason;

  SessionEnd(Problem problem, String reason) {
    this.problem = problem;
    this.reason = reason;
  }

  String reason() {
    return reason;
  }

  public SQLException error() {
    return problem.exception(
        "This connection has ended because "
            + reason
            + ". Any open transaction was rolled back; connect again.");
  }
}
