package dev.hindsight.thin;

import static dev.hindsight.testing.Expect.assertState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      jdbc:hindsight://                              | host:port/database
      jdbc:hindsight://127.0.0.1:99999/db            | host:port/database
      jdbc:hindsight://me:secret@127.0.0.1/db        | host:port/database
      jdbc:hindsight://127.0.0.1/db?password=secret% | %25
      jdbc:hindsight://127.0.0.1/db?sslmode=require  | ssl=true
      jdbc:hindsight://127.0.0.1/db?ssl=ture         | true or false
      jdbc:hindsight://127.0.0.1/db?socketTimeout=1s | must be a number
      """)
  void aBadUrlNamesTheRemedyAndNotThePassword(String url, String remedy) {
    assertThat(assertState("08001", () -> DriverManager.getConnection(url)).getMessage())
        .contains(remedy)
        .doesNotContain("secret");
  }

  @Test
  void aPortThatIsNotHindsightsIsSaidToBeSo() {
    String url = "jdbc:hindsight://127.0.0.1:" + Postgres.port() + "/postgres?user=postgres";
    assertThat(assertState("08001", () -> DriverManager.getConnection(url)).getMessage())
        .contains("No Hindsight server");
  }

  @Test
  void theServerListensOnItsOwnAddressAlone() {
    String elsewhere = TestServer.shared().url("postgres").replace("127.0.0.1", "127.0.0.2");
    assertThat(
            assertState(
                    "08001",
                    () ->
                        DriverManager.getConnection(elsewhere + "?user=postgres&connectTimeout=1"))
                .getMessage())
        .contains("Could not reach");
  }

  @Test
  void anyDatabaseNameStaysAName() throws Exception {
    String name = "a b/é?socketFactory=x&y";
    try (TestDatabase database = new TestDatabase()) {
      Sql.run(database.direct(), "CREATE DATABASE \"" + name + "\"");
      String url = TestServer.shared().url(URLEncoder.encode(name, UTF_8));
      try (Connection client =
          DriverManager.getConnection(url + "?user=postgres&password=secret")) {
        assertThat(client.getCatalog()).isEqualTo(name);
        assertThat(client.getMetaData().getURL()).isEqualTo(url);
      }
    }
  }

  @Test
  void toolsCanListTheProperties() throws Exception {
    String url = "jdbc:hindsight://127.0.0.1/db";
    assertThat(DriverManager.getDriver(url).getPropertyInfo(url, null))
        .extracting(property -> property.name)
        .contains("user", "asOf", "ssl")
        .doesNotContain("socketFactory");
  }
}
