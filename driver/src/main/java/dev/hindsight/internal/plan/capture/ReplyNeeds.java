package dev.hindsight.internal.plan.capture;

import java.util.Optional;

/**
 * How the client wants a statement's outcome.
 *
 * @param byTag whether only a command tag can tell it how many rows were written
 * @param generatedKeys the RETURNING list that its driver adds to a write which has none
 */
public record ReplyNeeds(boolean byTag, Optional<String> generatedKeys) {
  public static final ReplyNeeds PLAIN = new ReplyNeeds(false, Optional.empty());
}
