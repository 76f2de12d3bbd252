package dev.hindsight.testing;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;

/** The one real PostgreSQL that all tests of a run share. It stops with the JVM. */
public final class Postgres {
  private static final EmbeddedPostgres SERVER = start();

  private Postgres() {}

  public static int port() {
    return SERVER.getPort();
  }

  /** For a PostgreSQL of a test's own, which may have to start on a busy machine. */
  public static EmbeddedPostgres.Builder builder() {
    return EmbeddedPostgres.builder()
        .setLocaleConfig("locale", "C")
        .setPGStartupWait(Duration.ofMinutes(1));
  }

  private static EmbeddedPostgres start() {
    try {
      return builder()
          .setServerConfig("max_prepared_transactions", "10")
          .setServerConfig("wal_level", "logical")
          // Every DROP DATABASE makes a checkpoint, after which each page would be logged whole.
          .setServerConfig("full_page_writes", "off")
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
