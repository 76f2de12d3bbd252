package dev.hindsight.server;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TcpRelay;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.AvaticaClientRuntimeException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Avatica's own JDBC driver: what works, and the limits that the manual states. */
@Timeout(60)
class AvaticaClientTest {
  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection observer;

  @BeforeEach
  void makeTable() throws SQLException {
    observer = database.direct();
    Sql.run(observer, "CREATE TABLE t (id serial PRIMARY KEY, v int)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"protobuf", "json"})
  void itTravelsInTimeAndItsWritesAreRecorded(String serialization) throws Exception {
    try (Connection client = connect(TestServer.shared().port(), serialization)) {
      Sql.run(client, "ALTER TABLE t ADD SYSTEM VERSIONING", "INSERT INTO t (v) VALUES (10)");
      String then = Sql.value(client, "SELECT clock_timestamp()::text");
      Sql.run(client, "UPDATE t SET v = 11");
      PreparedStatement past = client.prepareStatement("SELECT v FROM t FOR SYSTEM_TIME AS OF ?");
      past.setString(1, then);
      assertThat(Sql.rows(past.executeQuery())).containsExactly("10");
      assertThat(Sql.rows(client, "SELECT v FROM t FOR SYSTEM_TIME ALL ORDER BY v"))
          .containsExactly("10", "11");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"protobuf", "json"})
  void valuesGoBothWays(String serialization) throws Exception {
    try (Connection client = connect(TestServer.shared().port(), serialization)) {
      PreparedStatement select =
          client.prepareStatement(
              "SELECT ?::bool, ?::int8, ?::numeric, ?::bytea, ?::date, ?::timestamp, ?::uuid, ?::int IS NULL, '{}'::jsonb, INTERVAL '1 day', ARRAY[[1]], 1.5::real, 2::int2, TIME '01:02:03.004'");
      List<Object> values =
          Arrays.asList(
              true,
              7L,
              new BigDecimal("1.25"),
              new byte[] {1, 2},
              java.sql.Date.valueOf("2026-03-01"),
              Timestamp.valueOf("2026-03-01 09:00:00.123"),
              new UUID(1, 2).toString(),
              null);
      for (int i = 0; i < values.size(); i++) {
        select.setObject(i + 1, values.get(i));
      }
      ResultSet row = select.executeQuery();
      assertThat(row.next()).isTrue();
      for (int i = 0; i < values.size() - 1; i++) {
        assertThat(row.getObject(i + 1)).isEqualTo(values.get(i));
      }
      assertThat(
              List.of(
                  row.getBoolean(8),
                  row.getString(9),
                  row.getString(10),
                  row.getString(11),
                  row.getFloat(12),
                  row.getInt(13),
                  row.getString(14)))
          .containsExactly(true, "{}", "1 day", "{{1}}", 1.5f, 2, "01:02:03.004");
      assertThat(
              assertState("22003", () -> Sql.run(client, "SELECT TIMESTAMP 'infinity'"))
                  .getMessage())
          .contains("Cast it to text");
    }
  }

  @Test
  void timesAreTheSameInEveryFrameOnceTheZoneIsSet() throws Exception {
    try (Connection client = connect(TestServer.shared().port(), "protobuf;timeZone=Asia/Tokyo")) {
      Sql.run(client, "SET TIME ZONE 'Asia/Tokyo'");
      ResultSet rows =
          client
              .createStatement()
              .executeQuery(
                  "SELECT TIMESTAMPTZ '2026-03-01 09:00:00.123456+02' FROM generate_series(1, 250)");
      List<Instant> seen = new ArrayList<>();
      while (rows.next()) {
        seen.add(rows.getTimestamp(1).toInstant());
      }
      assertThat(seen).hasSize(250).containsOnly(Instant.parse("2026-03-01T07:00:00.123Z"));
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"protobuf", "json"})
  void batchesTransactionsAndMetadata(String serialization) throws Exception {
    try (Connection client = connect(TestServer.shared().port(), serialization)) {
      client.setAutoCommit(false);
      PreparedStatement insert =
          client.prepareStatement("INSERT INTO t (v) SELECT ? WHERE ? IS NOT NULL");
      for (int v = 1; v <= 2; v++) {
        insert.setInt(1, v);
        insert.setInt(2, v);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).containsExactly(1, 1);
      client.commit();
      client.prepareStatement("INSERT INTO t (v) VALUES (3) RETURNING id").executeUpdate();
      assertThat(Sql.value(client, "SELECT count(*) FROM t")).isEqualTo("3");
      client.rollback();
      assertThat(Sql.rows(observer, "SELECT v FROM t")).containsExactly("1", "2");
      DatabaseMetaData metadata = client.getMetaData();
      assertThat(Sql.rows(metadata.getTables(null, "public", "%", new String[] {"TABLE"})))
          .singleElement()
          .asString()
          .contains("|public|t|TABLE");
      assertThat(Sql.rows(metadata.getColumns(null, null, "%", "%")))
          .hasSameSizeAs(Sql.rows(observer.getMetaData().getColumns(null, null, "%", "%")));
      assertThat(metadata.getSQLKeywords()).isEqualTo(observer.getMetaData().getSQLKeywords());
    }
  }

  @Test
  void changingOnePropertyLeavesTheOthersAlone() throws Exception {
    try (Connection client = connect(TestServer.shared().port(), "protobuf")) {
      Sql.run(client, "SET search_path = public, other");
      client.setAutoCommit(false);
      client.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      assertThat(
              Sql.value(
                  client,
                  "SELECT current_setting('search_path'), current_setting('transaction_isolation')"))
          .isEqualTo("public, other|serializable");
    }
  }

  @Test
  void anErrorHasItsStateAndNoStackTrace() throws Exception {
    try (Connection client = connect(TestServer.shared().port(), "protobuf")) {
      SQLException error = assertState("42703", () -> Sql.run(client, "SELECT nothing FROM t"));
      StringWriter printed = new StringWriter();
      error.printStackTrace(new PrintWriter(printed));
      assertThat(printed.toString())
          .contains("\"nothing\" does not exist")
          .doesNotContain("dev.hindsight.internal", "org.postgresql");
    }
  }

  @Test
  void aLostFetchDropsNoRows() throws Exception {
    try (TcpRelay relay = new TcpRelay(TestServer.shared().port());
        Connection client = connect(relay.port(), "protobuf")) {
      ResultSet rows =
          client
              .createStatement()
              .executeQuery("INSERT INTO t (v) SELECT generate_series(1, 300) RETURNING v");
      relay.onNextRequest(TcpRelay.Fault.LOSE_REPLY);
      assertThat(Sql.rows(rows))
          .isEqualTo(IntStream.rangeClosed(1, 300).mapToObj(Integer::toString).toList());
      assertThat(Sql.value(observer, "SELECT count(*) FROM t")).isEqualTo("300");
    }
  }

  @Tag("slow")
  @Test
  void anExpiredTransactionCannotCommitEvenWithTransparentReconnection() throws Exception {
    try (TestServer server = new TestServer("--idle-transaction-timeout=1s");
        Connection client = connect(server.port(), "protobuf;transparent_reconnection=true")) {
      client.setAutoCommit(false);
      PreparedStatement insert = client.prepareStatement("INSERT INTO t (v) VALUES (?)");
      insert.setInt(1, 1);
      insert.executeUpdate();
      Await.until("it expires", () -> server.metric("hindsight_connections") == 0);
      insert.addBatch();
      assertState("08003", insert::executeBatch);
      assertThat(
              catchThrowableOfType(AvaticaClientRuntimeException.class, client::commit)
                  .getSqlState())
          .isEqualTo("08003");
      assertThat(Sql.rows(observer, "TABLE t")).isEmpty();
    }
  }

  @Test
  void limitItSendsAWriteAgainWhenTheReplyIsLost() throws Exception {
    try (TcpRelay relay = new TcpRelay(TestServer.shared().port());
        Connection client = connect(relay.port(), "protobuf")) {
      PreparedStatement insert = client.prepareStatement("INSERT INTO t (v) VALUES (1)");
      relay.onNextRequest(TcpRelay.Fault.LOSE_REPLY);
      insert.executeUpdate();
      assertThat(Sql.value(observer, "SELECT count(*) FROM t")).isEqualTo("2");
    }
  }

  @Test
  void limitItDoesNotSendAChangeOfAutocommitUntilItsNextStatementIsMade() throws Exception {
    try (Connection client = connect(TestServer.shared().port(), "protobuf")) {
      PreparedStatement insert = client.prepareStatement("INSERT INTO t (v) VALUES (1)");
      client.setAutoCommit(false);
      insert.executeUpdate();
      assertThat(
              catchThrowableOfType(AvaticaClientRuntimeException.class, client::rollback)
                  .getSqlState())
          .isEqualTo("25P01");
      assertThat(Sql.value(observer, "SELECT count(*) FROM t")).isEqualTo("1");
    }
  }

  private Connection connect(int port, String serialization) throws SQLException {
    Properties login = new Properties();
    login.setProperty("user", "postgres");
    String url =
        "jdbc:avatica:remote:url=http://127.0.0.1:%d/%s;serialization=%s"
            .formatted(port, database.name(), serialization);
    return new org.apache.calcite.avatica.remote.Driver().connect(url, login);
  }
}
