package dev.hindsight.jars;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server's jar, run as a process with 256 MB of heap. */
@Tag("slow")
class ServerJarIT {
  private static Jars jars;

  @BeforeAll
  static void install(@TempDir Path folder) throws IOException {
    jars = Jars.installIn(folder);
  }

  @Test
  void itServesItsOwnPostgresDrainsOnSigtermAndKeepsTheData() throws Exception {
    try (Program server = jars.hindsight("serve", "--http-port=0", "--pg-port=0")) {
      String url = server.awaitOutput(Jars.READY);
      assertThat(jars.application(List.of(jars.driver()), "travel", url).out())
          .contains("2026-03-01T00:00:00.000001Z 2026-03-01 09:00:00.000001+09");
      try (Program second = jars.hindsight("serve", "--http-port=0", "--pg-port=0")) {
        assertThat(second.finish().err()).contains("already running");
      }
      Connection client = DriverManager.getConnection(url, "postgres", "hush-password");
      assertThat(
              Sql.value(
                  client, "SELECT current_setting('fsync'), current_setting('synchronous_commit')"))
          .isEqualTo("on|on");
      PreparedStatement failing = client.prepareStatement("SELECT CAST(? AS int)");
      failing.setString(1, "hush-value");
      assertState("22P02", failing::execute);
      assertState(
          "28000", () -> DriverManager.getConnection(url + "%0Aforged", "", "hush-password"));

      Sql.run(client, "BEGIN", "INSERT INTO t (id) VALUES (2)");
      server.terminate();
      Await.until("it drains", () -> "57P03".equals(stateOfLogin(url)));
      Sql.run(client, "COMMIT");
      assertThat(server.finish().err())
          .contains("opened from 127.0.0.1", "Login refused", "Draining")
          .doesNotContain("hush", "\nforged", "\tat ");
      assertThat(jars.folder().resolve("hindsight-data/postmaster.pid")).doesNotExist();
    }
    try (Program server = jars.hindsight("serve", "--http-port=0", "--pg-port=0");
        Program shell =
            jars.hindsight(
                "sql",
                "--url",
                server.awaitOutput(Jars.READY),
                "--format=csv",
                "-c",
                "SELECT id FROM t FOR SYSTEM_TIME ALL ORDER BY id; SELECT 1 / 0")) {
      Program.Result result = shell.finish();
      assertThat(result.out().lines()).containsExactly("id", "1", "2");
      assertThat(result.code()).isEqualTo(1);
    }
  }

  @Test
  void resultsFarLargerThanEitherHeapAreStreamed() throws Exception {
    try (Program server =
        jars.hindsight(
            "serve",
            "--http-port=0",
            "--pg-port=0",
            "--upstream=postgresql://127.0.0.1:" + Postgres.port())) {
      String url = server.awaitOutput(Jars.READY).replace("DATABASE?user=USER", "postgres");
      assertThat(read(url, "SELECT generate_series(1, 5000000), repeat('x', 100)").out())
          .startsWith("5000000 rows, 500000000 characters");
      assertThat(read(url, "SELECT generate_series(1, 300), repeat('x', 1000000)").out())
          .startsWith("300 rows, 300000000 characters");
      // Several statements in one text cannot be streamed. That ends their connection, and no
      // other.
      try (Connection bystander = DriverManager.getConnection(url, "postgres", "")) {
        assertThat(
                read(url, "SELECT generate_series(1, 300), repeat('x', 1000000); SELECT 1").err())
            .contains("statement of its own");
        assertThat(read(url, "SELECT generate_series(1, 20000000), ''::text; SELECT 1").err())
            .contains("statement of its own");
        assertThat(bystander.isValid(5)).isTrue();
      }
    }
  }

  private static Program.Result read(String url, String sql) throws Exception {
    return jars.application(List.of(jars.driver()), sql, url);
  }

  private static String stateOfLogin(String url) {
    try {
      DriverManager.getConnection(url).close();
      return null;
    } catch (SQLException e) {
      return e.getSQLState();
    }
  }
}
