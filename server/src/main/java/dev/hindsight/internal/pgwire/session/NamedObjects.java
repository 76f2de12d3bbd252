package dev.hindsight.internal.pgwire.session;

import dev.hindsight.internal.pgwire.message.ReplyStep.Awaited;
import dev.hindsight.internal.pgwire.message.ReplyStep.Outcome;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A client's statements or portals, as PostgreSQL has them. A change holds from when its request is
 * sent, and is undone if that fails or is skipped.
 */
final class NamedObjects<T> {
  /** PostgreSQL tells names apart by this many bytes. */
  private static final int SIGNIFICANT = 63;

  private record Change<T>(Awaited request, String key, @Nullable T before) {}

  private final Map<String, T> entries = new HashMap<>();
  private final Deque<Change<T>> unsure = new ArrayDeque<>();
  private final ToIntFunction<T> weigher;
  private long weight;

  NamedObjects(ToIntFunction<T> weigher) {
    this.weigher = weigher;
  }

  @Nullable T get(String name) {
    return entries.get(key(name));
  }

  Collection<T> all() {
    return entries.values();
  }

  long weight() {
    return weight;
  }

  /** Null frees the name. */
  void change(String name, @Nullable T value, Awaited request) {
    while (!unsure.isEmpty() && unsure.element().request().outcome() == Outcome.DONE) {
      unsure.remove();
    }
    unsure.add(new Change<>(request, key(name), set(name, value)));
  }

  /** Gives what the name stood for. */
  @Nullable T set(String name, @Nullable T value) {
    T before = value == null ? entries.remove(key(name)) : entries.put(key(name), value);
    weight += weigh(value) - weigh(before);
    return before;
  }

  /** Call it once PostgreSQL is ready. */
  void undoFailed() {
    for (Change<T> change = unsure.pollLast(); change != null; change = unsure.pollLast()) {
      if (change.request().outcome() == Outcome.FAILED) {
        set(change.key(), change.before());
      }
    }
  }

  void clear() {
    entries.clear();
    weight = 0;
  }

  private int weigh(@Nullable T value) {
    return value == null ? 0 : weigher.applyAsInt(value);
  }

  private static String key(String name) {
    return name.length() > SIGNIFICANT ? name.substring(0, SIGNIFICANT) : name;
  }
}
