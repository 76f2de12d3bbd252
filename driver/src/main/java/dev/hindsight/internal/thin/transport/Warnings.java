package dev.hindsight.internal.thin.transport;

import dev.hindsight.internal.thin.message.Failure;
import java.sql.SQLWarning;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A chain of warnings. Thread-safe. */
public final class Warnings {
  private @Nullable SQLWarning first;
  private @Nullable SQLWarning last;

  public synchronized @Nullable SQLWarning first() {
    return first;
  }

  public synchronized void clear() {
    first = null;
    last = null;
  }

  synchronized void add(List<Failure> warnings) {
    for (Failure failure : warnings) {
      SQLWarning warning = failure.toWarning();
      if (last == null) {
        first = warning;
      } else {
        last.setNextWarning(warning);
      }
      last = warning;
    }
  }
}
