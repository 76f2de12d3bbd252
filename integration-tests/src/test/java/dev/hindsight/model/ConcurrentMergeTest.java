package dev.hindsight.model;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Unlike UPDATE and DELETE, MERGE in some releases of PostgreSQL follows a concurrent update above
 * READ COMMITTED. It then changes a row that its snapshot cannot see, while the old one stays in
 * view. There the recorder raises the failure that the other releases raise themselves, so the
 * outcome is the same on all.
 */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConcurrentMergeTest {
  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection direct;
  private Connection updater;
  private Connection merger;

  @BeforeAll
  void track() throws SQLException {
    direct = database.direct();
    assumeTrue(direct.getMetaData().getDatabaseMajorVersion() >= 15, "needs MERGE");
    updater = database.connect();
    merger = database.connect();
    Table.createAll(direct, updater);
  }

  @ParameterizedTest
  @CsvSource({"DELETE, ''", "UPDATE SET v = 2, 1|2", "UPDATE SET id = 2, 2|1"})
  void underReadCommittedItFollowsTheUpdateAndIsRecorded(String action, String rows)
      throws Exception {
    int before = beginUpdate("READ COMMITTED");

    commitWhileWaiting(Threads.inBackground(() -> merge(action)));

    assertThat(String.join(",", Sql.rows(direct, "SELECT id, v FROM account"))).isEqualTo(rows);
    assertThat(HistoryAudit.ofVersions(direct).transactions()).isEqualTo(before + 2);
  }

  @ParameterizedTest
  @CsvSource({
    "REPEATABLE READ, DELETE",
    "REPEATABLE READ, UPDATE SET v = 2",
    "REPEATABLE READ, UPDATE SET id = 2",
    "SERIALIZABLE, DELETE",
    "SERIALIZABLE, UPDATE SET v = 2",
    "SERIALIZABLE, UPDATE SET id = 2"
  })
  void aboveReadCommittedItFailsToSerialize(String isolation, String action) throws Exception {
    int before = beginUpdate(isolation);

    commitWhileWaiting(Threads.inBackground(() -> assertState("40001", () -> merge(action))));

    assertThat(Sql.rows(direct, "SELECT id, v FROM account")).containsExactly("1|1");
    assertThat(HistoryAudit.ofVersions(direct).transactions()).isEqualTo(before + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE", "UPDATE SET id = 2"})
  void withTriggersADirectOneFailsToo(String action) throws Exception {
    try (TestDatabase own = new TestDatabase()) {
      Connection first = own.direct();
      Connection second = own.direct();
      Sql.run(
          own.connect(),
          "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0)",
          "ALTER TABLE t ADD SYSTEM VERSIONING WITH (capture = 'trigger')");
      Sql.run(second, "SET default_transaction_isolation = 'repeatable read'");
      Sql.run(first, "BEGIN", "UPDATE t SET v = 1");
      String merge = "MERGE INTO t USING (SELECT) s ON true WHEN MATCHED THEN " + action;
      Future<?> merging =
          Threads.inBackground(() -> assertState("40001", () -> Sql.run(second, merge)));
      Await.blocked(own.direct(), 1);
      Sql.run(first, "COMMIT");
      merging.get();

      assertThat(Sql.rows(first, "TABLE t")).containsExactly("1|1");
    }
  }

  /** Leaves an update of the only row open, and gives the number of transactions before it. */
  private int beginUpdate(String isolation) throws SQLException {
    Sql.run(merger, "SET default_transaction_isolation = '" + isolation + "'");
    Sql.run(updater, "DELETE FROM account; INSERT INTO account (id, v) VALUES (1, 0)");
    int before = HistoryAudit.ofVersions(direct).transactions();
    Sql.run(updater, "BEGIN", "UPDATE account SET v = 1");
    return before;
  }

  private int merge(String action) throws SQLException {
    return merger
        .createStatement()
        .executeUpdate("MERGE INTO account USING (SELECT) s ON true WHEN MATCHED THEN " + action);
  }

  private void commitWhileWaiting(Future<?> merge) throws Exception {
    Await.blocked(direct, 1);
    Sql.run(updater, "COMMIT");
    merge.get();
  }
}
