package dev.hindsight.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;

class HikariTest {
  @AutoClose private final TestDatabase database = new TestDatabase();

  @ParameterizedTest
  @EnumSource(
      value = FrontEnd.class,
      names = {"IN_PROCESS", "THIN"})
  void concurrentBorrowersAreRecordedAndADeadConnectionIsReplaced(FrontEnd frontEnd)
      throws Exception {
    Connection observer = database.connect();
    Sql.run(
        observer,
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "INSERT INTO t VALUES (1, 0)",
        "ALTER TABLE t ADD SYSTEM VERSIONING");
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(frontEnd.url(database.name()));
      pool.setUsername("postgres");
      pool.setMaximumPoolSize(3);
      pool.setAutoCommit(false);
      int killed;
      try (Connection victim = pool.getConnection()) {
        killed = victim.unwrap(PGConnection.class).getBackendPID();
        Sql.run(victim, "UPDATE t SET v = -100");
        Sql.run(observer, "SELECT pg_terminate_backend(" + killed + ", 10000)");
        assertThatThrownBy(victim::commit).isInstanceOf(SQLException.class);
      }
      List<Future<Integer>> writers = new ArrayList<>();
      for (int i = 0; i < 20; i++) {
        boolean commits = i % 2 == 0;
        writers.add(
            Threads.inBackground(
                () -> {
                  try (Connection connection = pool.getConnection()) {
                    Sql.run(connection, "UPDATE t SET v = v + 1");
                    if (commits) {
                      connection.commit();
                    }
                    return connection.unwrap(PGConnection.class).getBackendPID();
                  }
                }));
      }
      for (Future<Integer> writer : writers) {
        assertThat(writer.get()).isNotEqualTo(killed);
      }
    }
    assertThat(Sql.value(observer, "SELECT count(*), min(v), max(v) FROM t FOR SYSTEM_TIME ALL"))
        .isEqualTo("11|0|10");
  }
}
