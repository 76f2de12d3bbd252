package dev.hindsight.recording;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class StandbyTest {
  @Test
  void aHotStandbyAnswersTimeTravelAsThePrimaryGoesOn(@TempDir Path folder) throws Exception {
    Path copy = folder.resolve("standby");
    try (EmbeddedPostgres primary =
            Postgres.builder()
                .setServerConfig("synchronous_commit", "on")
                .setDataDirectoryCustomizer(made -> copyAsStandby(made.toPath(), copy))
                .start();
        EmbeddedPostgres standby =
            Postgres.builder()
                .setDataDirectory(copy)
                .setCleanDataDirectory(false)
                .setServerConfig(
                    "primary_conninfo", "postgresql://postgres@127.0.0.1:" + primary.getPort())
                .start();
        Connection writer = connect(primary);
        Connection reader = connect(standby)) {
      assertThat(Sql.value(reader, "SELECT pg_is_in_recovery()")).isEqualTo("t");
      Sql.run(
          writer,
          "CREATE TABLE t (id int PRIMARY KEY, v int)",
          "INSERT INTO t VALUES (1, 10)",
          "ALTER TABLE t ADD SYSTEM VERSIONING");
      String before = "'" + Sql.value(writer, "SELECT now()") + "'";
      Sql.run(writer, "UPDATE t SET v = 11");
      awaitReplay(writer, reader);
      assertThat(Sql.rows(reader, "SELECT * FROM t FOR SYSTEM_TIME AS OF " + before))
          .containsExactly("1|10");
      assertThat(Sql.value(reader, "SHOW SYSTEM VERSIONING")).startsWith("public.t|");
      assertThat(Sql.value(reader, "SELECT state, versions FROM hindsight.tables"))
          .isEqualTo("recording|2");
      assertState("25006", () -> Sql.run(reader, "UPDATE t SET v = 0"));

      Sql.run(writer, "ALTER TABLE t RENAME v TO amount", "UPDATE t SET amount = 12");
      awaitReplay(writer, reader);
      Sql.run(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ");
      assertThat(Sql.rows(reader, "SELECT amount FROM t FOR SYSTEM_TIME ALL ORDER BY 1"))
          .containsExactly("10", "11", "12");
      Sql.run(reader, "COMMIT");
    }
  }

  private static Connection connect(EmbeddedPostgres server) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:hindsight:postgresql://127.0.0.1:" + server.getPort() + "/postgres", "postgres", "");
  }

  private static void awaitReplay(Connection primary, Connection standby) throws SQLException {
    String written = Sql.value(primary, "SELECT pg_current_wal_lsn()");
    Await.condition(standby, "pg_last_wal_replay_lsn() >= '" + written + "'");
  }

  /** A cluster that has not been started yet needs no base backup. */
  private static void copyAsStandby(Path from, Path to) {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)), StandardCopyOption.COPY_ATTRIBUTES);
      }
      Files.createFile(to.resolve("standby.signal"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
