package dev.hindsight.internal.serve;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hindsight.internal.config.StartupException;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** The PostgreSQL that the server runs when it is given no upstream. */
final class EmbeddedDatabase {
  private EmbeddedDatabase() {}

  static EmbeddedPostgres start(Path folder) throws StartupException {
    try {
      check(folder);
      return EmbeddedPostgres.builder()
          .setDataDirectory(folder.toAbsolutePath())
          .setCleanDataDirectory(false)
          // It is stopped after the drain, which a hook of its own would not wait for.
          .setRegisterShutdownHook(false)
          .setLocaleConfig("locale", "C")
          // The library is made for tests, and turns both of these off.
          .setServerConfig("fsync", "on")
          .setServerConfig("synchronous_commit", "on")
          .setServerConfig("listen_addresses", "localhost")
          .setPGStartupWait(Duration.ofMinutes(1))
          .start();
    } catch (IOException | IllegalStateException e) {
      throw new StartupException(
          "The embedded PostgreSQL did not start in %s (%s). Choose another --data-dir, or give --upstream."
              .formatted(folder, e.getMessage()),
          e);
    }
  }

  /** Names the causes that would otherwise show only as a minute's wait. */
  private static void check(Path folder) throws IOException, StartupException {
    if (!Files.exists(folder)) {
      return;
    }
    if (!Files.exists(folder.resolve("PG_VERSION"))) {
      try (Stream<Path> files = Files.list(folder)) {
        if (files.findAny().isPresent()) {
          throw new StartupException(
              folder + " holds other files. Choose an empty or new --data-dir.");
        }
      }
    }
    Path pidFile = folder.resolve("postmaster.pid");
    String pid =
        Files.exists(pidFile)
            ? Files.readString(pidFile, ISO_8859_1).lines().findFirst().orElse("")
            : "";
    boolean running =
        pid.matches("\\d{1,9}")
            && ProcessHandle.of(Long.parseLong(pid))
                .flatMap(process -> process.info().command())
                .filter(command -> command.contains("postgres"))
                .isPresent();
    if (running) {
      throw new StartupException(
          "PostgreSQL is already running in %s, as process %s. Stop it and any server that uses it, or choose another --data-dir."
              .formatted(folder, pid));
    }
  }
}
