package dev.hindsight.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * What the clients were told. A commit that was never answered is in neither set of receipts.
 * Thread-safe.
 *
 * @param errors those that neither contention nor a fault explains
 */
record Journal(
    Set<String> acknowledged, Set<String> refused, Queue<Answer> answers, Queue<String> errors) {
  /** The columns that clients ask about while the writers run, which no migration touches. */
  static final Map<Table, List<String>> ASKED =
      Map.of(Table.ACCOUNT, List.of("id", "v", "written"), Table.ENTRY, List.of("id", "account"));

  record Answer(Instant instant, List<String> rows) {}

  Journal() {
    this(
        ConcurrentHashMap.newKeySet(),
        ConcurrentHashMap.newKeySet(),
        new ConcurrentLinkedQueue<>(),
        new ConcurrentLinkedQueue<>());
  }
}
