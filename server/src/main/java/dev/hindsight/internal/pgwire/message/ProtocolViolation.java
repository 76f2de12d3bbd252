package dev.hindsight.internal.pgwire.message;

/** Bytes after which a connection cannot go on. The message never repeats them. */
public final class ProtocolViolation extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String state;
  private final String remedy;

  public ProtocolViolation(String cause) {
    this("08P01", cause, "Connect with a PostgreSQL client that speaks protocol 3.");
  }

  public ProtocolViolation(String state, String cause, String remedy) {
    super(cause);
    this.state = state;
    this.remedy = remedy;
  }

  public Diagnostic diagnostic() {
    return Diagnostic.of("FATAL", state, String.valueOf(getMessage()))
        .with(Diagnostic.HINT, remedy);
  }
}
