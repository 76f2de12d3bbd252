package dev.hindsight.internal.pooler;

import com.google.common.base.Ascii;
import java.util.Arrays;
import java.util.Optional;

/** What the user says of the pooler between Hindsight and PostgreSQL. */
public enum PoolMode {
  /** Any pooler that shows itself is taken to be in transaction mode. */
  AUTO,
  SESSION,
  TRANSACTION;

  public static final String PROPERTY = "poolMode";

  public static Optional<PoolMode> named(String name) {
    return Arrays.stream(values()).filter(mode -> mode.toString().equals(name)).findFirst();
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
