package dev.hindsight.server;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Passwords and TLS on the protocol port. */
class ProtocolLoginTest {
  private static final String PASSWORD = "sesame";
  private static final Certificates POSTGRES = SecurePostgres.CERTIFICATES;
  private static final Certificates OTHER = Certificates.make();

  private static final String ENCRYPTED =
      "SELECT current_user, ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

  @Test
  void postgresChecksScramAndMd5Passwords() throws Exception {
    String scram = SecurePostgres.newRole(PASSWORD);
    SecurePostgres.administer(
        "SET password_encryption = md5; CREATE ROLE hashed LOGIN PASSWORD '" + PASSWORD + "'");
    try (TestServer server = new TestServer(SecurePostgres.upstream(), List.of())) {
      for (String role : List.of(scram, "hashed")) {
        assertThat(ask(server, role, PASSWORD, "")).isEqualTo(role + "|t");
        assertState("28P01", () -> ask(server, role, "wrong", ""));
      }
    }
  }

  @Tag("slow")
  @Test
  void withPostgresOwnCertificateEvenChannelBindingHoldsAcrossBothLegs() throws Exception {
    String role = SecurePostgres.newRole(PASSWORD);
    try (TestServer server = secured(POSTGRES)) {
      String verified = verifying(POSTGRES) + "&channelBinding=require";
      assertThat(ask(server, role, PASSWORD, verified)).isEqualTo(role + "|t");
      assertThat(ask(server, role, PASSWORD, verified + "&sslNegotiation=direct"))
          .isEqualTo(role + "|t");
      assertThat(
              assertState("28000", () -> ask(server, role, PASSWORD, "sslmode=disable"))
                  .getMessage())
          .contains("sslmode=require");
    }
  }

  @Tag("slow")
  @Test
  void withAnotherCertificateAClientIsToldToGoWithoutChannelBinding() throws Exception {
    String role = SecurePostgres.newRole(PASSWORD);
    try (TestServer server = secured(OTHER)) {
      assertThat(
              assertState("28000", () -> ask(server, role, PASSWORD, verifying(OTHER)))
                  .getMessage())
          .contains("channelBinding=disable");
      assertThat(ask(server, role, PASSWORD, verifying(OTHER) + "&channelBinding=disable"))
          .isEqualTo(role + "|t");
    }
  }

  @Tag("slow")
  @Test
  void anUpstreamThatFallsShortOfItsSslmodeIsNotUsed() {
    for (String upstream :
        List.of(
            SecurePostgres.upstream() + "?" + verifying(OTHER),
            SecurePostgres.upstream().replace("127.0.0.1", "localhost") + "?" + verifying(POSTGRES),
            "postgresql://127.0.0.1:" + Postgres.port() + "?sslmode=require")) {
      try (TestServer server = new TestServer(upstream, List.of())) {
        assertState("08001", () -> ask(server, "postgres", "", ""));
      }
    }
  }

  private static TestServer secured(Certificates shown) {
    return new TestServer(
        SecurePostgres.upstream() + "?" + verifying(POSTGRES),
        List.of("--tls-cert=" + shown.certificate(), "--tls-key=" + shown.key()));
  }

  private static String verifying(Certificates trusted) {
    return "sslmode=verify-full&sslrootcert=" + trusted.certificate();
  }

  private static String ask(TestServer server, String role, String password, String properties)
      throws SQLException {
    try (Connection connection =
        DriverManager.getConnection(server.pgUrl("postgres") + "?" + properties, role, password)) {
      return Sql.value(connection, ENCRYPTED);
    }
  }
}
