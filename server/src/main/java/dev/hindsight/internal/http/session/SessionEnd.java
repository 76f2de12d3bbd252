package dev.hindsight.internal.http.session;

import java.sql.SQLException;

/** Why a session is over. Whatever the reason, its open transaction is rolled back. */
public enum SessionEnd {
  CLOSED("08003", "the client closed it"),
  DISCONNECTED("08003", "the client's socket closed"),
  IDLE("08003", "it was idle for longer than the server's --idle-timeout"),
  IDLE_IN_TRANSACTION(
      "08003",
      "it was idle in a transaction for longer than the server's --idle-transaction-timeout"),
  BACKEND_LOST("08003", "its connection to PostgreSQL was lost"),
  BAD_REQUEST("08P01", "a request was malformed or out of order"),
  FAULT("08006", "the server met an internal error"),
  SHUTDOWN("08003", "the server is shutting down");

  private final String state;
  private final String reason;

  SessionEnd(String state, String reason) {
    this.state = state;
    this.reason = reason;
  }

  String reason() {
    return reason;
  }

  public SQLException error() {
    return new SQLException(
        "This connection has ended because "
            + reason
            + ". Any open transaction was rolled back; connect again.",
        state);
  }
}
