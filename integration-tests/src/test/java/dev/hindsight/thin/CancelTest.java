package dev.hindsight.thin;

import static dev.hindsight.testing.Expect.assertState;
import static dev.hindsight.testing.Threads.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class CancelTest {
  /** Its first rows come at once, so it is in a later fetch that it waits. */
  private static final String SLOW_LATER =
      "SELECT pg_sleep(CASE WHEN n > 100 THEN 600 ELSE 0 END) FROM generate_series(1, 200) n";

  @AutoClose private final TestDatabase database = new TestDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {"SELECT pg_sleep(600)", SLOW_LATER, "INSERT INTO t SELECT 1 FROM pg_sleep(600)"})
  void cancelStopsAStatementAndTheConnectionGoesOn(String sql) throws Exception {
    Connection client = database.connect(FrontEnd.THIN);
    Sql.run(client, "CREATE TABLE t (v int)");
    Statement statement = client.createStatement();
    Future<SQLException> running =
        inBackground(() -> assertState("57014", () -> statement.execute(sql)));
    Await.waitEvent(database.direct(), "PgSleep");
    statement.cancel();
    running.get();
    assertThat(Sql.value(client, "SELECT count(*) FROM t")).isEqualTo("0");
  }

  @Test
  void aTimeoutCoversLaterFetchesAndBatches() throws Exception {
    Statement statement = database.connect(FrontEnd.THIN).createStatement();
    statement.setQueryTimeout(1);
    assertState("57014", () -> statement.execute(SLOW_LATER));
    statement.addBatch("DO $$BEGIN PERFORM pg_sleep(600); END$$");
    assertState("57014", statement::executeBatch);
  }

  @Test
  void cancellingAnIdleStatementLeavesTheRunningOneAlone() throws Exception {
    Connection holder = database.direct();
    Sql.run(holder, "SELECT pg_advisory_lock(1)");
    Connection client = database.connect(FrontEnd.THIN);
    Statement idle = client.createStatement();
    idle.execute("SELECT 1");
    Future<String> running =
        inBackground(() -> Sql.value(client, "SELECT 'done' FROM pg_advisory_lock(1)"));
    Await.waitEvent(holder, "Lock");
    idle.cancel();
    idle.close();
    holder.close();
    assertThat(running.get()).isEqualTo("done");
  }

  @Test
  void aNetworkTimeoutEndsTheConnection() throws Exception {
    Connection client = database.connect(FrontEnd.THIN);
    client.setNetworkTimeout(Runnable::run, 100);
    assertState("08006", () -> Sql.run(client, "SELECT pg_sleep(600)"));
    assertThat(client.isClosed()).isTrue();
  }

  @Tag("slow")
  @Test
  void clientsThatWaitOnALockDoNotStarveTheOneThatHoldsIt() throws Exception {
    int waiters = 30;
    Connection holder = database.connect(FrontEnd.THIN);
    Sql.run(holder, "CREATE TABLE t AS SELECT 0 AS v", "BEGIN", "UPDATE t SET v = v + 1");
    List<Future<Integer>> updates = new ArrayList<>();
    for (int i = 0; i < waiters; i++) {
      Statement statement = database.connect(FrontEnd.THIN).createStatement();
      updates.add(inBackground(() -> statement.executeUpdate("UPDATE t SET v = v + 1")));
    }
    Connection observer = database.direct();
    Await.until(
        "all wait",
        () ->
            Sql.value(
                    observer,
                    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                .equals("" + waiters));
    Sql.run(holder, "COMMIT");
    for (Future<Integer> update : updates) {
      assertThat(update.get()).isEqualTo(1);
    }
    assertThat(Sql.value(observer, "TABLE t")).isEqualTo("31");
  }
}
