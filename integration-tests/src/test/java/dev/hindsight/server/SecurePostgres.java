package dev.hindsight.server;

import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A PostgreSQL that wants TLS and a password of every role but postgres: md5 of hashed, else SCRAM.
 * It stops with the JVM.
 */
final class SecurePostgres {
  static final Certificates CERTIFICATES = Certificates.make();

  private static final EmbeddedPostgres SERVER = start();
  private static final AtomicInteger ROLES = new AtomicInteger();

  private SecurePostgres() {}

  static String upstream() {
    return "postgresql://127.0.0.1:" + SERVER.getPort();
  }

  static void administer(String sql) throws SQLException {
    try (Connection connection = SERVER.getPostgresDatabase().getConnection()) {
      Sql.run(connection, sql);
    }
  }

  static String newRole(String password) throws SQLException {
    String role = "role_" + ROLES.incrementAndGet();
    administer("CREATE ROLE " + role + " LOGIN PASSWORD '" + password + "'");
    return role;
  }

  private static EmbeddedPostgres start() {
    try {
      return Postgres.builder()
          .setServerConfig("ssl", "on")
          .setDataDirectoryCustomizer(folder -> secure(folder.toPath()))
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void secure(Path folder) {
    try {
      Files.writeString(
          folder.resolve("pg_hba.conf"),
          "host all postgres all trust\nhostssl all hashed all md5\nhostssl all all all scram-sha-256\n");
      Files.copy(CERTIFICATES.certificate(), folder.resolve("server.crt"));
      Path key = Files.copy(CERTIFICATES.key(), folder.resolve("server.key"));
      if (key.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
