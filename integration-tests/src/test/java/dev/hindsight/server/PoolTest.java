package dev.hindsight.server;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

@Timeout(60)
class PoolTest {
  private static final String STATE =
      """
      SELECT current_user, current_setting('search_path'), current_setting('work_mem'), current_setting('TimeZone'),
        current_setting('application_name'), current_setting('transaction_isolation'), to_regclass('scratch'),
        (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
        (SELECT count(*) FROM pg_listening_channels()), (SELECT count(*) FROM pg_cursors WHERE name = 'held'),
        (SELECT count(*) FROM pg_prepared_statements WHERE from_sql), (SELECT count(*) FROM t)
      """;

  @AutoClose private final TestDatabase database = new TestDatabase();

  @Test
  void theNextClientOfABackendInheritsNothing() throws Exception {
    Sql.run(database.direct(), "CREATE TABLE t (v int)");
    try (TestServer server = new TestServer("--pool-size=1")) {
      String fresh;
      int backend;
      try (Connection first = server.connect(database)) {
        fresh = Sql.value(first, STATE);
        backend = pid(first);
        first.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        first.setReadOnly(true);
        Sql.run(
            first,
            "SELECT 1 AS v INTO TEMP scratch",
            "SELECT pg_advisory_lock(7)",
            "LISTEN news",
            "NOTIFY news",
            "PREPARE p AS SELECT 1",
            "DECLARE held CURSOR WITH HOLD FOR SELECT 1",
            "SET work_mem = '9MB'",
            "SET TIME ZONE 'Asia/Tokyo'",
            "SET application_name = 'first'",
            "SET search_path = pg_temp, public",
            "SET ROLE pg_write_all_data",
            "BEGIN",
            "INSERT INTO t VALUES (1)");
      }
      try (Connection second = server.connect(database)) {
        assertThat(pid(second)).isEqualTo(backend);
        assertThat(Sql.value(second, STATE)).isEqualTo(fresh);
        assertThat(second.unwrap(PGConnection.class).getNotifications()).isEmpty();
        second.setAutoCommit(false);
        assertThat(Sql.value(second, "SHOW transaction_read_only")).isEqualTo("off");
      }
    }
  }

  @Test
  void aTypeThatOneClientRemadeIsNotStaleForTheNext() throws Exception {
    try (TestServer server = new TestServer("--pool-size=1")) {
      for (int client = 0; client < 2; client++) {
        try (Connection connection = server.connect(database)) {
          Sql.run(connection, "DROP TYPE IF EXISTS mood", "CREATE TYPE mood AS ENUM ('happy')");
          PreparedStatement select = connection.prepareStatement("SELECT ?");
          select.setArray(1, connection.createArrayOf("mood", new String[] {"happy"}));
          assertThat(Sql.rows(select.executeQuery())).containsExactly("{happy}");
        }
      }
    }
  }

  @Test
  void aClientKeepsItsBackendAcrossTransactionsAndErrors() throws Exception {
    Connection client = database.connect(FrontEnd.THIN);
    Sql.run(
        client,
        "CREATE TABLE t (v int)",
        "SELECT pg_advisory_lock(7)",
        "BEGIN",
        "UPDATE t SET v = 11",
        "COMMIT");
    assertState("0A000", () -> Sql.run(client, "SELECT count(*) FROM t FOR UPDATE"));
    assertThat(Sql.value(client, "SELECT pg_advisory_unlock(7)")).isEqualTo("t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--pool-size", "--max-connections"})
  void aFullPoolOrServerRefusesALoginAndGoesOn(String limit) throws Exception {
    try (TestServer server = new TestServer(limit + "=1", "--pool-wait=1s")) {
      Connection first = server.connect(database);
      assertThat(assertState("53300", () -> server.connect(database)).getMessage()).contains(limit);
      first.close();
      assertThat(server.connect(database).isValid(5)).isTrue();
    }
  }

  @Test
  void onlyAnUnusedPoolMakesWayForAnotherLogin() throws Exception {
    try (TestServer server = new TestServer("--max-pools=1")) {
      Connection first = server.connect(database);
      String other = server.url("postgres") + "?user=postgres";
      assertThat(assertState("53300", () -> DriverManager.getConnection(other)).getMessage())
          .contains("--max-pools");
      first.close();
      assertThat(DriverManager.getConnection(other).isValid(5)).isTrue();
      assertThat(server.metric("hindsight_pools")).isEqualTo(1);
    }
  }

  @Test
  void anUnusedPoolIsRetiredWithItsBackends() throws Exception {
    Connection observer = database.direct();
    try (TestServer server = new TestServer("--pool-idle-timeout=100ms")) {
      server.connect(database).close();
      Await.until(
          "the backend is gone",
          () ->
              Sql.value(
                      observer,
                      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'")
                  .equals("1"));
      assertThat(server.metric("hindsight_pools")).isZero();
    }
  }

  @Test
  void aBackendThatDiedInThePoolIsNotLent() throws Exception {
    Connection observer = database.direct();
    Connection first = database.connect(FrontEnd.THIN);
    int backend = pid(first);
    first.close();
    Sql.run(observer, "SELECT pg_terminate_backend(" + backend + ", 10000)");
    assertThat(pid(database.connect(FrontEnd.THIN))).isNotEqualTo(backend);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "socketFactory",
        "sslfactory",
        "options",
        "PGHOST",
        "loggerFile",
        "datatype.x",
        "asof"
      })
  void aPropertyOffTheListIsRefusedByName(String name) {
    assertThat(
            assertState("08004", () -> database.connect(FrontEnd.THIN, name + "=x")).getMessage())
        .contains('"' + name + '"', "asOf");
  }

  @Test
  void propertiesOnTheListTakeEffect() throws Exception {
    Connection client =
        database.connect(
            FrontEnd.THIN,
            "ApplicationName=it's me",
            "currentSchema=pg_catalog",
            "stringtype=unspecified",
            "readOnly=true");
    PreparedStatement select =
        client.prepareStatement(
            "SELECT current_setting('application_name'), current_schema, 1 + ?");
    select.setString(1, "2");
    assertThat(Sql.rows(select.executeQuery())).containsExactly("it's me|pg_catalog|3");
    assertThat(client.isReadOnly()).isTrue();
  }

  private static int pid(Connection connection) throws SQLException {
    return Integer.parseInt(Sql.value(connection, "SELECT pg_backend_pid()"));
  }
}
