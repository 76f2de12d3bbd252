package dev.hindsight.internal.pgwire.session;

/**
 * One of the client's earlier messages has failed, so the present one is to be skipped. It is
 * unchecked because the session must not take it for a failure of its own SQL, and carry on.
 */
final class EarlierFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ServerError error;

  EarlierFailure(ServerError error) {
    super(null, null, false, false);
    this.error = error;
  }

  ServerError error() {
    return error;
  }
}
