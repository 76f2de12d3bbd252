package dev.hindsight.internal.thin.message;

import java.util.List;

/**
 * A request as it is sent.
 *
 * @param sequence counts a connection's requests from one, so that a repeated one is never run
 * @param released results that the client has closed since its last request
 */
public record Exchange(long sequence, List<Integer> released, ThinRequest request) {}
