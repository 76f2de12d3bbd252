package dev.hindsight.internal.pgwire.session;

/**
 * The message in hand needs an answer from PostgreSQL, and this thread must not wait. It is thrown
 * before anything of that message is sent, so a worker can start on it again.
 */
final class WouldWait extends RuntimeException {
  private static final long serialVersionUID = 1L;

  WouldWait() {
    super(null, null, false, false);
  }
}
