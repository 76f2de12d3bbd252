package dev.hindsight.internal.pgwire.message;

import dev.hindsight.internal.error.Problem;

/** Bytes after which a connection cannot go on. The message never repeats them. */
public final class ProtocolViolation extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Problem problem;
  private final String remedy;

  public ProtocolViolation(String cause) {
    this(
        Problem.PROTOCOL_VIOLATION,
        cause,
        "Connect with a PostgreSQL client that speaks protocol 3.");
  }

  public ProtocolViolation(Problem problem, String cause, String remedy) {
    super(cause);
    this.problem = problem;
    this.remedy = remedy;
  }

  public Diagnostic diagnostic() {
    return Diagnostic.of("FATAL", problem, String.valueOf(getMessage()))
        .with(Diagnostic.HINT, remedy);
  }
}
