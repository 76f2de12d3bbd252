package dev.hindsight.internal.catalog;

import java.util.Optional;

/**
 * Something to tell a client about its statement. {@link StrictMode} passes it on.
 *
 * @param text none if only {@code hindsight.strict} has anything to say
 * @param refusal the error that takes its place under {@code hindsight.strict}, if one does
 */
public record Warning(Optional<String> text, Optional<Refusal> refusal) {
  /** What the statement would do, and what to do instead. */
  public record Refusal(String cause, String remedy) {}

  /** For what only {@code hindsight.strict} objects to. */
  public static final Warning NONE = new Warning(Optional.empty(), Optional.empty());

  public static Warning of(String text) {
    return new Warning(Optional.of(text), Optional.empty());
  }

  /** The same warning, which {@code hindsight.strict} makes this error. */
  public Warning orIfStrict(String cause, String remedy) {
    return new Warning(text, Optional.of(new Refusal(cause, remedy)));
  }
}
