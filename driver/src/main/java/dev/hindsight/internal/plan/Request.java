package dev.hindsight.internal.plan;

import java.util.Optional;

/**
 * How the client wants a statement's outcome.
 *
 * @param batched whether only a command tag can tell it how many rows were written
 * @param generatedKeys the RETURNING list that its driver adds to a write which has none
 */
public record Request(boolean batched, Optional<String> generatedKeys) {
  public static final Request PLAIN = new Request(false, Optional.empty());
}
