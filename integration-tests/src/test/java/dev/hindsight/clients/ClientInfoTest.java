package dev.hindsight.clients;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The client info ClientUser names the actor. PoolerTest has a real pooler. */
@ParameterizedClass
@CsvSource({
  "IN_PROCESS, '', by_proxy",
  "IN_PROCESS, ?poolMode=transaction, by_proxy",
  "IN_PROCESS, ?poolMode=transaction, by_trigger",
  "THIN, '', by_trigger"
})
class ClientInfoTest {
  private static TestDatabase database;
  private static int lastId;

  private final FrontEnd frontEnd;
  private final String url;
  private final String table;
  private final int firstId = lastId + 1;
  private Connection client;

  ClientInfoTest(FrontEnd frontEnd, String parameters, String table) {
    this.frontEnd = frontEnd;
    this.url = frontEnd.url(database.name()) + parameters;
    this.table = table;
  }

  @BeforeAll
  static void track() throws SQLException {
    database = new TestDatabase();
    for (String capture : List.of("proxy", "trigger")) {
      Sql.run(
          database.connect(),
          """
          CREATE TABLE by_%1$s (id int PRIMARY KEY);
          CREATE FUNCTION add_by_%1$s(id int) RETURNS void LANGUAGE sql AS 'INSERT INTO by_%1$s VALUES (id)';
          ALTER TABLE by_%1$s ADD SYSTEM VERSIONING WITH (track_actor = 'true', capture = '%1$s')"""
              .formatted(capture));
    }
  }

  @AfterAll
  static void drop() throws SQLException {
    database.close();
  }

  @BeforeEach
  void connect() throws SQLException {
    client = DriverManager.getConnection(url, "postgres", "");
  }

  @AfterEach
  void close() throws SQLException {
    client.close();
  }

  @Test
  void itSignsEveryWriteUntilItIsChanged() throws SQLException {
    client.setClientInfo("ClientUser", "o'hara\\ ? {fn é}");
    write(client);
    Sql.run(client, "SELECT add_%s(%d)".formatted(table, ++lastId));
    client.setClientInfo("hindsight.actor", "bob");
    assertThat(client.getClientInfo("ClientUser")).isEqualTo("bob");
    client.setAutoCommit(false);
    Sql.run(client, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    write(client);
    client.setClientInfo("ClientUser", "cy");
    write(client);
    client.setClientInfo("ClientUser", null);
    client.commit();
    write(client);
    client.commit();

    assertThat(client.getClientInfo("ClientUser")).isNull();
    assertThat(actors())
        .containsExactly("o'hara\\ ? {fn é}", "o'hara\\ ? {fn é}", "bob", "cy", "null");
  }

  @Test
  void noRollbackBringsAnEarlierActorBack() throws SQLException {
    client.setAutoCommit(false);
    client.setClientInfo("ClientUser", "ann");
    write(client);
    Savepoint savepoint = client.setSavepoint();
    client.setClientInfo("ClientUser", "bob");
    write(client);
    client.rollback(savepoint);
    write(client);
    client.commit();

    assertState("22012", () -> Sql.run(client, "SELECT 1 / 0"));
    client.setClientInfo("ClientUser", "cy");
    client.rollback();
    write(client);
    client.commit();

    write(client);
    client.setClientInfo("ClientUser", "");
    write(client);
    client.rollback();
    write(client);
    client.commit();
    assertThat(actors()).containsExactly("ann", "bob", "cy", "null");
  }

  @Test
  void sqlOverridesItForOneTransaction() throws SQLException {
    client.setClientInfo("ClientUser", "ann");
    client.setAutoCommit(false);
    try (PreparedStatement name =
        client.prepareStatement("SELECT set_config('hindsight.actor', ?, true)")) {
      name.setString(1, "bob");
      name.execute();
    }
    write(client);
    client.commit();
    write(client);
    client.commit();
    assertThat(actors()).containsExactly("bob", "ann");
  }

  @Test
  void itEndsWithTheRequest() throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(url);
      pool.setUsername("postgres");
      pool.setMaximumPoolSize(1);
      try (Connection first = pool.getConnection()) {
        first.setClientInfo("ClientUser", "ann");
        first.clearWarnings();
        write(first);
      }
      try (Connection second = pool.getConnection()) {
        write(second);
      }
    }
    client.setClientInfo("ClientUser", "bob");
    write(client);
    client.endRequest();
    write(client);
    client.setClientInfo("ClientUser", "cy");
    Sql.run(client, "DISCARD ALL");
    write(client);
    client.setClientInfo("ClientUser", "di");
    client.close();
    connect();
    write(client);
    assertThat(actors()).containsExactly("ann", "null", "bob", "null", "null", "null");
  }

  @Test
  void theApplicationNameStandsBesideIt() throws SQLException {
    Connection named = database.connect(frontEnd, "ApplicationName=shop");
    named.setClientInfo("ClientUser", "ann");
    assertThat(Sql.value(named, "SHOW application_name")).isEqualTo("shop");

    Properties info = named.getClientInfo();
    info.setProperty("ApplicationName", "till");
    client.setClientInfo(info);
    assertThat(client.getClientInfo()).isEqualTo(info).hasSize(2);
    assertThat(
            Sql.value(
                client,
                "SELECT current_setting('application_name'), current_setting('hindsight.actor')"))
        .isEqualTo("till|ann");
  }

  @Test
  void aNameThatPostgresCannotHoldIsRefused() throws SQLException {
    client.setClientInfo("ClientUser", "ann");
    assertState("22023", () -> client.setClientInfo("ClientUser", "b\0b"));
    assertThat(client.getClientInfo("ClientUser")).isEqualTo("ann");
  }

  private void write(Connection connection) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO " + table + " VALUES (?)")) {
      insert.setInt(1, ++lastId);
      insert.execute();
    }
  }

  private List<String> actors() throws SQLException {
    return Sql.rows(
        client,
        "SELECT hindsight_opened_actor FROM %s_snapshot WHERE id >= %d ORDER BY id"
            .formatted(table, firstId));
  }
}
