package dev.hindsight.model;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.Threads;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A crash empties the key locks, and a prepared transaction that relied on them lives on. */
@Tag("slow")
class PreparedCrashTest {
  @Test
  void aKeyWithoutAUniqueIndexGetsOneOpenVersion(@TempDir Path folder) throws Exception {
    try (Cluster cluster = new Cluster(folder.resolve("data"), Map.of())) {
      try (Connection before = connect(cluster)) {
        Sql.run(
            before,
            "CREATE TABLE t (id int, v int); ALTER TABLE t ADD SYSTEM VERSIONING WITH (unique_key = 'id')",
            "BEGIN",
            "INSERT INTO t VALUES (1, 1)",
            "PREPARE TRANSACTION 'first'");
      }
      cluster.kill();
      cluster.start();

      try (Connection direct = cluster.direct();
          Connection fresh = connect(cluster);
          Connection frozen = connect(cluster)) {
        Sql.run(frozen, "SET default_transaction_isolation = 'repeatable read'");
        Future<?> duplicate =
            Threads.inBackground(
                () -> assertState("23505", () -> Sql.run(fresh, "INSERT INTO t VALUES (1, 2)")));
        Future<?> blind =
            Threads.inBackground(
                () -> assertState("40001", () -> Sql.run(frozen, "INSERT INTO t VALUES (1, 3)")));
        Await.blocked(direct, 2);
        Sql.run(direct, "COMMIT PREPARED 'first'");
        duplicate.get();
        blind.get();

        assertThat(Sql.rows(direct, "SELECT id, v, dbt_valid_to FROM t_snapshot"))
            .containsExactly("1|1|null");
      }
    }
  }

  private static Connection connect(Cluster cluster) throws SQLException {
    return DriverManager.getConnection(
        Endpoint.IN_PROCESS.url(cluster.port(), "postgres"), "postgres", "");
  }
}
