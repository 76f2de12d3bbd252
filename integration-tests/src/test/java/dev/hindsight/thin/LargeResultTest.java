package dev.hindsight.thin;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LargeResultTest {
  private static final String WIDE = "SELECT n, repeat('x', 1000) FROM generate_series(1, 5000) n";

  @AutoClose private final TestDatabase database = new TestDatabase();

  @Test
  void withAFetchSizeInATransactionRowsAreComputedAsTheyAreRead() throws Exception {
    Connection client = database.connect(FrontEnd.THIN);
    Sql.run(client, "CREATE SEQUENCE computed");
    client.setAutoCommit(false);
    Statement statement = client.createStatement();
    statement.setFetchSize(50);
    ResultSet rows =
        statement.executeQuery("SELECT nextval('computed') FROM generate_series(1, 150)");
    assertThat(Sql.value(client, "SELECT last_value FROM computed")).isEqualTo("50");
    for (int n = 1; n <= 150; n++) {
      assertThat(rows.next()).isTrue();
      assertThat(rows.isLast()).isEqualTo(n == 150);
      assertThat(rows.getInt(1)).isEqualTo(n);
    }
    assertThat(rows.next()).isFalse();
  }

  @Test
  void withoutAFetchSizeRowsOutliveTheirTransaction() throws Exception {
    Connection client = database.connect(FrontEnd.THIN);
    client.setAutoCommit(false);
    ResultSet rows = client.createStatement().executeQuery(WIDE);
    client.commit();
    assertThat(Sql.rows(rows)).hasSize(5000).last().asString().startsWith("5000|");
  }

  @Test
  void serverCursorsCanBeTurnedOff() throws Exception {
    String sql = "SELECT count(*) FROM pg_cursors WHERE name <> ''";
    assertThat(Sql.value(database.connect(FrontEnd.THIN), sql)).isEqualTo("1");
    assertThat(Sql.value(database.connect(FrontEnd.THIN, "serverCursors=false"), sql))
        .isEqualTo("0");
  }

  @Test
  void closingAResultOrItsConnectionGivesTheDiskBack() throws Exception {
    try (TestServer server = new TestServer()) {
      Connection client = server.connect(database);
      Statement statement = client.createStatement();
      ResultSet rows = statement.executeQuery(WIDE);
      assertThat(server.metric("hindsight_spool_bytes")).isGreaterThan(4e6);
      rows.close();
      Sql.run(client, "SELECT 1");
      assertThat(server.metric("hindsight_spool_bytes")).isZero();
      statement.executeQuery(WIDE);
      client.close();
      assertThat(server.metric("hindsight_spool_bytes")).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aResultPastTheSpoolLimitFailsAndItsWritesDoNotCommit(boolean autoCommit) throws Exception {
    try (TestServer server = new TestServer("--max-spool=1MB");
        Connection client = server.connect(database)) {
      Sql.run(client, "CREATE TABLE t (n int, filler text)");
      client.setAutoCommit(autoCommit);
      assertThat(
              assertState("53400", () -> Sql.run(client, "INSERT INTO t " + WIDE + " RETURNING *"))
                  .getMessage())
          .contains("--max-spool");
      client.setAutoCommit(true);
      assertThat(Sql.value(client, "SELECT count(*) FROM t")).isEqualTo("0");
      assertThat(server.metric("hindsight_spool_bytes")).isZero();
    }
  }

  @Test
  void resultsThatAreNeverClosedAreBounded() throws Exception {
    Connection client = database.connect(FrontEnd.THIN, "defaultRowFetchSize=1");
    client.setAutoCommit(false);
    ResultSet last = null;
    for (int i = 0; i < 256; i++) {
      last = client.createStatement().executeQuery("VALUES (1), (2)");
    }
    assertState("54000", () -> Sql.value(client, "SELECT 1"));
    last.close();
    assertThat(Sql.value(client, "SELECT 1")).isEqualTo("1");
  }
}
