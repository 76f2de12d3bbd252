package dev.hindsight.clients;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.hindsight.jdbc.HindsightDataSource;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DataSourceTest {
  @AutoClose private static final TestDatabase DATABASE = new TestDatabase();

  private final HindsightDataSource source = new HindsightDataSource();

  @ParameterizedTest
  @EnumSource(
      value = FrontEnd.class,
      names = {"IN_PROCESS", "THIN"})
  void aPoolConfiguresItByName(FrontEnd frontEnd) throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setDataSourceClassName(HindsightDataSource.class.getName());
      pool.addDataSourceProperty("url", frontEnd.url(DATABASE.name()));
      pool.addDataSourceProperty("user", "postgres");
      pool.addDataSourceProperty("applicationName", "shop");
      pool.addDataSourceProperty("asOf", "2026-03-01");
      pool.setMaximumPoolSize(1);
      try (Connection connection = pool.getConnection()) {
        assertThat(Sql.value(connection, "SHOW application_name")).isEqualTo("shop");
        assertThat(Sql.value(connection, "SHOW hindsight.as_of")).isEqualTo("2026-03-01");
        assertThat(Sql.rows(connection, "SHOW SYSTEM VERSIONING")).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = FrontEnd.class,
      names = {"IN_PROCESS", "THIN"})
  void itsPropertiesReplaceThoseOfTheUrl(FrontEnd frontEnd) throws SQLException {
    source.setURL(
        frontEnd.url(DATABASE.name()) + "?user=nobody&ApplicationName=shop&currentSchema=a");
    source.setProperty("currentSchema", "b");
    try (Connection connection = source.getConnection("postgres", "")) {
      assertThat(
              Sql.value(
                  connection,
                  "SELECT user, current_setting('application_name'), current_setting('search_path')"))
          .isEqualTo("postgres|shop|b");
    }
  }

  @Test
  void anAddressInPartsIsPostgresItself() throws SQLException {
    source.setServerName("127.0.0.1");
    source.setPortNumber(Postgres.port());
    source.setDatabaseName(DATABASE.name());
    source.setUser("postgres");
    try (Connection connection = source.getConnection()) {
      assertThat(connection.getMetaData().getURL())
          .isEqualTo(FrontEnd.IN_PROCESS.url(DATABASE.name()));
    }
  }

  @Test
  void anUnclearAddressIsRefused() {
    assertState("08001", source::getConnection);
    source.setUrl("jdbc:postgresql://127.0.0.1:" + Postgres.port() + "/" + DATABASE.name());
    assertThat(assertState("08001", source::getConnection).getMessage())
        .contains("must start with jdbc:hindsight");
    source.setUrl(FrontEnd.IN_PROCESS.url(DATABASE.name()));
    source.setDatabaseName("another");
    assertThat(assertState("08001", source::getConnection).getMessage()).contains("either a url");
  }
}
