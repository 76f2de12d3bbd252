package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Unlike UPDATE and DELETE, MERGE in some releases of PostgreSQL follows a concurrent update under
 * REPEATABLE READ. It then changes a row that its snapshot cannot see, while the old one stays in
 * view.
 */
class ConcurrentMergeTest {
  @ParameterizedTest
  @ValueSource(strings = {"DELETE", "UPDATE SET v = 2", "UPDATE SET id = 2"})
  void underRepeatableReadItIsRecordedOrFailsToSerialize(String action) throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Connection direct = database.direct();
      assumeTrue(direct.getMetaData().getDatabaseMajorVersion() >= 15, "needs MERGE");
      Connection updater = database.connect();
      Connection merger = database.connect();
      Table.createAll(direct, updater);
      Sql.run(
          updater,
          "INSERT INTO account (id, v) VALUES (1, 0)",
          "BEGIN",
          "UPDATE account SET v = 1");
      merger.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      String merge = "MERGE INTO account USING (SELECT) s ON true WHEN MATCHED THEN " + action;
      Future<SQLException> failure =
          Threads.inBackground(
              () -> catchThrowableOfType(SQLException.class, () -> Sql.run(merger, merge)));
      Await.blocked(direct, 1);
      Sql.run(updater, "COMMIT");
      SQLException error = failure.get();
      assertThat(error == null ? null : error.getSQLState()).isIn(null, "40001");
      assertThat(HistoryAudit.ofVersions(direct).transactions()).isEqualTo(error == null ? 3 : 2);
    }
  }
}
