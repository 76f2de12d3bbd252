package dev.hindsight.server;

import static dev.hindsight.testing.Expect.assertState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hindsight.internal.thin.message.ClientStatement;
import dev.hindsight.internal.thin.message.Envelope;
import dev.hindsight.internal.thin.message.Exchange;
import dev.hindsight.internal.thin.message.Parameter;
import dev.hindsight.internal.thin.message.ThinRequest;
import dev.hindsight.internal.thin.transport.ServerConnection;
import dev.hindsight.internal.thin.transport.ThinUrl;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Properties;
import org.apache.calcite.avatica.proto.Common.WireMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each bad request gets a clear error with no stack trace, and the server goes on. */
@Timeout(60)
class BadInputTest {
  @AutoClose private static final TestServer SERVER = new TestServer("--max-request=64kB");
  @AutoClose private static final TestDatabase DATABASE = new TestDatabase();

  @AfterEach
  void theServerGoesOn() throws SQLException {
    try (Connection client = SERVER.connect(DATABASE)) {
      assertThat(Sql.value(client, "SELECT 1")).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "hello",
        "{",
        "{}",
        "{\"request\": \"nothing\"}",
        "{\"request\": \"execute\"}",
        "{\"request\": \"fetch\", \"offset\": []}"
      })
  void aMalformedRequest(String body) throws Exception {
    assertRefused(SERVER.post("/", body.getBytes(UTF_8)), 400, "08P01");
  }

  @Test
  void deepNesting() throws Exception {
    assertRefused(SERVER.post("/", "{\"a\":".repeat(10_000).getBytes(UTF_8)), 400, "08P01");
    assertRefused(
        SERVER.post("/", thin("hindsight.thin.1", "\1\1".repeat(5000))), 400, "nested too deeply");
  }

  @Test
  void aThinRequestDamagedAtAnyByte() throws Exception {
    ThinRequest.Execute execute =
        new ThinRequest.Execute(
            ClientStatement.plain("SELECT 1"),
            List.of(new Parameter.Value(LocalDate.EPOCH)),
            ThinRequest.Expect.ROWS,
            new ThinRequest.Limits(0, 0, 0, 0));
    byte[] sound = Envelope.wrap(new Exchange(2, List.of(1), execute));
    for (int i = 0; i < sound.length; i++) {
      for (int octet : new int[] {0, 1, 0xff}) {
        byte[] damaged = sound.clone();
        damaged[i] = (byte) octet;
        assertThat(SERVER.post("/", damaged).body())
            .containsAnyOf("08P01", "has not logged in")
            .doesNotContain("\tat ");
      }
    }
  }

  @Test
  void aDriverOfAnotherRelease() throws Exception {
    assertRefused(SERVER.post("/", thin("hindsight.thin.0", "")), 400, "another release");
  }

  @Test
  void anOversizedRequest() throws Exception {
    assertRefused(
        SERVER.post("/", ("{" + " ".repeat(70_000)).getBytes(UTF_8)), 413, "--max-request");
  }

  @Test
  void anOversizedStatementIsNotSentAndItsTransactionGoesOn() throws Exception {
    try (Connection client = SERVER.connect(DATABASE)) {
      Sql.run(client, "BEGIN", "SET LOCAL work_mem = '9MB'");
      assertThat(
              assertState("54000", () -> Sql.run(client, "SELECT '" + "x".repeat(70_000) + "'"))
                  .getMessage())
          .contains("--max-request");
      assertThat(Sql.value(client, "SHOW work_mem")).isEqualTo("9MB");
    }
  }

  @Test
  void anotherConnectionsResultAndMethodsOffTheList() throws Exception {
    try (Connection owner = SERVER.connect(DATABASE)) {
      ResultSet rows = owner.createStatement().executeQuery("SELECT generate_series(1, 200000)");
      ServerConnection other =
          new ServerConnection(
              ThinUrl.parse(SERVER.url(DATABASE.name()) + "?user=postgres", new Properties()));
      assertState("34000", () -> other.send(new ThinRequest.Fetch(1, 0)));
      assertState("0A000", () -> other.send(new ThinRequest.CallMetadata("getURL", List.of())));
      assertState("0A000", () -> other.send(new ThinRequest.CallMetadata("getClass", List.of())));
      assertState(
          "22023", () -> other.send(new ThinRequest.CallMetadata("getSchemas", List.of(1, 2))));
      assertState(
          "22023",
          () ->
              other.send(
                  new ThinRequest.CallConnection(
                      ThinRequest.ConnectionMethod.SET_AUTO_COMMIT, "no")));
      other.close();
      assertThat(Sql.rows(rows)).hasSize(200_000);
    }
  }

  @Test
  void aRequestFromAWebPage() throws Exception {
    assertRefused(SERVER.post("/", "{}".getBytes(UTF_8), "Origin", "null"), 403, "web pages");
  }

  @Test
  void anUnknownDatabaseOrOneWithANul() {
    assertState("3D000", () -> DriverManager.getConnection(SERVER.url("nothing"), "postgres", ""));
    assertState(
        "08004",
        () -> DriverManager.getConnection(SERVER.url("postgres%00options%00-c"), "postgres", ""));
  }

  @Test
  void anUnreachableUpstream() throws Exception {
    int port;
    try (ServerSocket unused = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = unused.getLocalPort();
    }
    try (TestServer orphan = new TestServer("postgresql://127.0.0.1:" + port, List.of())) {
      assertThat(assertState("08001", () -> orphan.connect(DATABASE)).getMessage())
          .contains("127.0.0.1:" + port);
      assertRefused(orphan.get("/health"), 503, "unreachable");
    }
  }

  @Test
  void healthAndMetricsAnswerAndOtherPathsDoNot() throws Exception {
    assertThat(SERVER.get("/health").body()).isEqualTo("ok\n");
    assertRefused(SERVER.get("/other"), 404, "/metrics");
    String divisions = "hindsight_errors_total{class=\"22\"}";
    double before = SERVER.metric(divisions);
    try (Connection client = SERVER.connect(DATABASE)) {
      assertState("22012", () -> Sql.run(client, "SELECT 1 / 0"));
      assertThat(SERVER.metric(divisions)).isEqualTo(before + 1);
      assertThat(SERVER.metric("hindsight_connections")).isEqualTo(1);
      assertThat(SERVER.metric("hindsight_request_seconds_count{client=\"thin\"}"))
          .isGreaterThanOrEqualTo(2);
    }
  }

  private static byte[] thin(String name, String content) {
    return WireMessage.newBuilder()
        .setName(name)
        .setWrappedMessage(ByteString.copyFromUtf8(content))
        .build()
        .toByteArray();
  }

  private static void assertRefused(HttpResponse<String> response, int status, String words) {
    assertThat(response.body()).contains(words).doesNotContain("\tat ", "\\tat ", "Exception");
    assertThat(response.statusCode()).isEqualTo(status);
  }
}
