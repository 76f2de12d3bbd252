package dev.hindsight.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.calcite.avatica.proto.Common;
import org.apache.calcite.avatica.proto.Requests;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Avatica's requests as any client could write them. */
class AvaticaRequestsTest {
  private static final AtomicBoolean LOADED = new AtomicBoolean();

  @AutoClose private static final TestServer SERVER = new TestServer();
  @AutoClose private static final TestDatabase DATABASE = new TestDatabase();

  private final String id = UUID.randomUUID().toString();

  /** Shows whether anything has loaded it. */
  static final class Canary {
    static {
      LOADED.set(true);
    }

    private Canary() {}
  }

  @BeforeEach
  void open() throws Exception {
    assertThat(open(id, "")).contains("\"response\":\"openConnection\"");
    assertThat(send("createStatement", id, "")).contains("\"statementId\":1");
  }

  @Test
  void aConnectionIdCannotBeReusedOrGuessable() throws Exception {
    assertThat(open(id, "")).contains("08004", "in use");
    assertThat(open("1", "")).contains("08004", "random UUID");
  }

  @Test
  void anUnknownConnectionIsNotReportedWithTheCodeThatMakesAClientReconnect() throws Exception {
    assertThat(send("commit", UUID.randomUUID().toString(), ""))
        .contains("\"sqlState\":\"08003\"", "\"errorCode\":-1", "\"exceptions\":[]");
  }

  @Test
  void anotherConnectionsStatementIsUnknown() throws Exception {
    String other = UUID.randomUUID().toString();
    open(other, "");
    send("prepareAndExecute", id, ", 'statementId': 1, 'sql': 'SELECT generate_series(1, 300)'");
    assertThat(send("fetch", other, ", 'statementId': 1, 'offset': 100"))
        .contains("26000")
        .doesNotContain("missingStatement");
    assertThat(send("executeBatch", other, ", 'statementId': 1, 'parameterValues': [[]]"))
        .contains("26000");
    assertThat(send("fetch", id, ", 'statementId': 1, 'offset': 100")).contains("[101]");
  }

  @Test
  void aFetchAtTheWrongOffsetAndARebuildAreRefused() throws Exception {
    send("prepareAndExecute", id, ", 'statementId': 1, 'sql': 'SELECT generate_series(1, 300)'");
    assertThat(send("fetch", id, ", 'statementId': 1, 'offset': 200")).contains("24000");
    assertThat(send("syncResults", id, ", 'statementId': 1, 'offset': 100")).contains("0A000");
  }

  @Test
  void nothingThatAClientSendsLoadsAClass() throws Exception {
    String canary = Canary.class.getName();
    assertThat(open(UUID.randomUUID().toString(), ", 'socketFactory': '" + canary + "'"))
        .contains("08004");
    String json =
        "{'request': 'execute', 'statementHandle': {'connectionId': '%s', 'id': 9, 'signature': {'cursorFactory': {'style': 'LIST', 'clazz': '%s'}}}}";
    assertThat(post(json.formatted(id, canary))).contains("26000");
    Requests.ExecuteRequest.Builder execute = Requests.ExecuteRequest.newBuilder();
    execute
        .getStatementHandleBuilder()
        .setConnectionId(id)
        .setId(9)
        .getSignatureBuilder()
        .getCursorFactoryBuilder()
        .setClassName(canary);
    Common.WireMessage message =
        Common.WireMessage.newBuilder()
            .setName(Requests.ExecuteRequest.class.getName())
            .setWrappedMessage(execute.build().toByteString())
            .build();
    assertThat(SERVER.post("/", message.toByteArray()).body()).contains("26000");
    assertThat(LOADED).isFalse();
  }

  private static String open(String connection, String properties) throws Exception {
    return send("openConnection", connection, ", 'info': {'user': 'postgres'" + properties + "}");
  }

  private static String send(String request, String connection, String fields) throws Exception {
    return post("{'request': '%s', 'connectionId': '%s'%s}".formatted(request, connection, fields));
  }

  private static String post(String json) throws Exception {
    return SERVER.post("/" + DATABASE.name(), json.replace('\'', '"').getBytes(UTF_8)).body();
  }
}
