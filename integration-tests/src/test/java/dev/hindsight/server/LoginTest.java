package dev.hindsight.server;

import static dev.hindsight.testing.Expect.assertState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestServer;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logins are PostgreSQL's own, though backends are pooled. */
@Timeout(60)
class LoginTest {
  /** Here the start does not count towards a test's timeout. */
  @BeforeAll
  static void startPostgres() throws SQLException {
    SecurePostgres.administer("SELECT");
  }

  @Test
  void aWrongPasswordNeverGetsAPooledBackend() throws Exception {
    String role = SecurePostgres.newRole("right");
    try (TestServer server = server()) {
      assertThat(login(server, role, "right")).isEqualTo(role);
      assertThat(server.metric("hindsight_backends_idle")).isPositive();
      assertState("28P01", () -> login(server, role, "wrong"));
      assertState("28P01", () -> login(server, role, "right "));
      assertState("08004", () -> login(server, role, null));
      assertState("28P01", () -> login(server, "nobody", "right"));
      assertState("28000", () -> login(server, null, "right"));
      assertThat(server.metric("hindsight_pools")).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"PASSWORD 'changed', 28P01", "NOLOGIN, 28000", "VALID UNTIL '2001-01-01', 28P01"})
  void aChangedOrRevokedPasswordStopsWorkingOnceItIsRechecked(String change, String state)
      throws Exception {
    String role = SecurePostgres.newRole("old");
    try (TestServer server = server("--login-recheck=1ms");
        Connection established = DriverManager.getConnection(server.url("postgres"), role, "old")) {
      assertThat(login(server, role, "old")).isEqualTo(role);
      SecurePostgres.administer("ALTER ROLE " + role + " " + change);
      assertState(state, () -> login(server, role, "old"));
      assertThat(established.isValid(5)).isTrue();
    }
  }

  @Test
  void aNewPasswordWorksAtOnce() throws Exception {
    String role = SecurePostgres.newRole("old");
    try (TestServer server = server()) {
      login(server, role, "old");
      SecurePostgres.administer("ALTER ROLE " + role + " PASSWORD 'new'");
      assertThat(login(server, role, "new")).isEqualTo(role);
    }
  }

  @Test
  void theServersOwnPasswordFileLogsNobodyIn(@TempDir Path folder) throws Exception {
    String role = SecurePostgres.newRole("filed");
    System.setProperty(
        "org.postgresql.pgpassfile",
        Files.writeString(folder.resolve("pgpass"), "*:*:*:" + role + ":filed\n").toString());
    try (TestServer server = server();
        Connection byFile =
            DriverManager.getConnection(
                "jdbc:" + SecurePostgres.upstream() + "/postgres?user=" + role)) {
      assertThat(byFile.isValid(5)).isTrue();
      assertState("08004", () -> login(server, role, null));
    } finally {
      System.clearProperty("org.postgresql.pgpassfile");
    }
  }

  @Tag("slow")
  @Test
  void bothLegsUseTlsAndCheckTheCertificate() throws Exception {
    String role = SecurePostgres.newRole("p");
    Certificates own = SecurePostgres.CERTIFICATES;
    Certificates strange = Certificates.make();
    List<String> tls = List.of("--tls-cert=" + own.certificate(), "--tls-key=" + own.key());
    String verified = SecurePostgres.upstream() + "?sslmode=verify-full&sslrootcert=";
    String trusting = "?sslrootcert=" + URLEncoder.encode(own.certificate().toString(), UTF_8);
    try (TestServer server = new TestServer(verified + own.certificate(), tls);
        TestServer misled = new TestServer(verified + strange.certificate(), tls);
        Connection client =
            DriverManager.getConnection(server.url("postgres") + trusting, role, "p")) {
      assertThat(Sql.value(client, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))
          .isEqualTo("t");
      String url = server.url("postgres");
      for (String refused :
          List.of(url, url + "?ssl=true", url.replace("127.0.0.1", "localhost") + trusting)) {
        assertState("08001", () -> DriverManager.getConnection(refused, role, "p"));
      }
      assertState(
          "08006", () -> DriverManager.getConnection(misled.url("postgres") + trusting, role, "p"));
    }
    assertThatThrownBy(
            () -> new TestServer("--tls-cert=" + own.certificate(), "--tls-key=" + strange.key()))
        .hasMessageContaining("is not that of the first certificate");
  }

  private static TestServer server(String... flags) {
    return new TestServer(SecurePostgres.upstream(), List.of(flags));
  }

  private static String login(TestServer server, String role, String password) throws SQLException {
    try (Connection client = DriverManager.getConnection(server.url("postgres"), role, password)) {
      return Sql.value(client, "SELECT current_user");
    }
  }
}
