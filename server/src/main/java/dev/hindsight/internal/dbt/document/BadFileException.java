package dev.hindsight.internal.dbt.document;

/** A mistake in a project's files. It stops the whole import, as it would stop dbt. */
public final class BadFileException extends Exception {
  private static final long serialVersionUID = 1L;

  /** The place is a file, with its line where there is one. */
  public BadFileException(Object place, String cause) {
    super(place + ": " + cause);
  }
}
