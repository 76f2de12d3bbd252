package dev.hindsight.server;

import static dev.hindsight.testing.Expect.assertState;
import static dev.hindsight.testing.Threads.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DrainTest {
  @AutoClose private final TestDatabase database = new TestDatabase();

  @Test
  void anOpenTransactionMayFinishButNothingNewBegins() throws Exception {
    TestServer server = new TestServer("--drain-timeout=10m");
    Connection idle = server.connect(database);
    Connection busy = server.connect(database);
    Sql.run(busy, "CREATE TABLE t (v int)", "BEGIN", "INSERT INTO t VALUES (1)");
    Future<?> stopped = inBackground(Executors.callable(server::close));
    Await.until("it drains", () -> server.get("/health").statusCode() == 503);
    assertState("57P03", () -> server.connect(database));
    assertThat(assertState("08003", () -> Sql.run(idle, "INSERT INTO t VALUES (9)")).getMessage())
        .contains("shutting down");
    Sql.run(busy, "INSERT INTO t VALUES (2)", "COMMIT");
    stopped.get();
    assertThat(Sql.rows(database.direct(), "TABLE t")).containsExactly("1", "2");
  }

  @Test
  void aStatementThatOutlastsTheDrainIsStopped() throws Exception {
    Connection observer = database.direct();
    Sql.run(observer, "CREATE TABLE t (v int)");
    TestServer server = new TestServer("--drain-timeout=100ms");
    Statement statement = server.connect(database).createStatement();
    Future<SQLException> running =
        inBackground(
            () ->
                catchThrowableOfType(
                    SQLException.class,
                    () -> statement.execute("INSERT INTO t SELECT 1 FROM pg_sleep(600)")));
    Await.waitEvent(observer, "PgSleep");
    server.close();
    assertThat(running.get().getSQLState()).matches("57014|08...");
    Sql.run(observer, "BEGIN", "LOCK t");
    assertThat(Sql.rows(observer, "TABLE t")).isEmpty();
  }
}
