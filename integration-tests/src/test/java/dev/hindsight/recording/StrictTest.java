package dev.hindsight.recording;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.io.StringReader;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** What {@code strict.sql} cannot show of {@code hindsight.strict}. */
class StrictTest {
  private static final String ON = "options=-c hindsight.strict=on";

  @AutoClose private final TestDatabase database = new TestDatabase();

  @Test
  void everyFrontEndTakesItFromTheOptionsAndRefusesABadValue() throws Exception {
    track();
    for (FrontEnd frontEnd : FrontEnd.values()) {
      Connection client = database.connect(frontEnd, ON);
      Sql.run(client, "UPDATE t SET v = v + 1");
      assertRefused(client, "DELETE FROM t_snapshot");
      assertThat(assertState("22023", () -> database.connect(frontEnd, ON + "n")).getMessage())
          .contains("\"onn\"");
    }
    assertThat(Sql.value(database.direct(), "SELECT count(*) FROM t_snapshot")).isEqualTo("5");
  }

  @Test
  void aBadValueForTheDatabaseStopsTrackedWritesAndCanBePutRight() throws Exception {
    track();
    String alter = "ALTER DATABASE " + database.name() + " SET hindsight.strict = ";
    Sql.run(database.direct(), alter + "enabled");
    Connection client = database.connect();

    assertThat(assertState("22023", () -> Sql.run(client, "UPDATE t SET v = 1")).getMessage())
        .contains("\"enabled\"");
    Sql.run(client, "TABLE t", alter + "true");
    assertRefused(database.connect(), "DROP TABLE t");
  }

  @Tag("slow")
  @Test
  void copyMergeAndPreparedStatementsAreRefusedToo() throws Exception {
    track();
    for (FrontEnd frontEnd : List.of(FrontEnd.IN_PROCESS, FrontEnd.EXTENDED_PROTOCOL)) {
      Connection client = database.connect(frontEnd);
      Sql.run(client, "PREPARE edit AS UPDATE t_snapshot SET v = 7", "SET hindsight.strict = 1");
      CopyManager copy = client.unwrap(PGConnection.class).getCopyAPI();

      assertThat(copy.copyOut("COPY t_snapshot TO STDOUT", new StringWriter())).isOne();
      assertState(
          "55000", () -> copy.copyIn("COPY t_snapshot (id) FROM STDIN", new StringReader("2\n")));
      assertState(
          "55000",
          () ->
              copy.copyOut(
                  "COPY (DELETE FROM t_snapshot RETURNING id) TO STDOUT", new StringWriter()));
      assertRefused(client, "EXECUTE edit");
      if (client.getMetaData().getDatabaseMajorVersion() >= 15) {
        assertRefused(client, "MERGE INTO t_snapshot h USING t ON true WHEN MATCHED THEN DELETE");
      }
    }
    assertThat(Sql.rows(database.direct(), "SELECT id, v FROM t_snapshot")).containsExactly("1|0");
  }

  @Tag("slow")
  @Test
  void aPartitionedHistoryIsGuardedInEachPart() throws Exception {
    Connection client = database.connect(ON);
    Sql.run(
        client,
        """
        CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2);
        CREATE TABLE h (id int, dbt_scd_id text, dbt_updated_at timestamptz, dbt_valid_from timestamptz, dbt_valid_to timestamptz)
          PARTITION BY LIST (id);
        CREATE TABLE h1 PARTITION OF h FOR VALUES IN (1); CREATE TABLE h2 PARTITION OF h FOR VALUES IN (2);
        CREATE TABLE forged (LIKE h); INSERT INTO forged VALUES (9);
        ALTER TABLE t ADD SYSTEM VERSIONING WITH (history_table = 'h')""");

    for (String edit :
        List.of(
            "DELETE FROM h1",
            "DO $$ BEGIN DELETE FROM h1; END $$",
            "DO $$ BEGIN TRUNCATE h1; END $$",
            "DROP TABLE h1",
            "ALTER TABLE h DETACH PARTITION h1",
            "ALTER TABLE h ATTACH PARTITION forged FOR VALUES IN (9)",
            "ALTER TABLE h1 SET UNLOGGED")) {
      assertRefused(client, edit);
    }
    Sql.run(client, "CREATE TABLE h3 PARTITION OF h FOR VALUES IN (3)", "INSERT INTO t VALUES (3)");
    assertThat(Sql.rows(client, "SELECT id FROM h ORDER BY 1")).containsExactly("1", "2", "3");
  }

  @Tag("slow")
  @Test
  void aTableThatWaitsForItsOwnerTakesNoWriteByAnyPath() throws Exception {
    track();
    Sql.run(database.connect(), "DROP TABLE t");
    Sql.run(
        database.direct(),
        "CREATE TABLE t (id int PRIMARY KEY, v int); CREATE VIEW over AS TABLE t; GRANT ALL ON t, over TO PUBLIC");
    Connection writer = database.connect(ON);
    Sql.run(writer, "SET ROLE pg_monitor");

    assertRefused(writer, "INSERT INTO t VALUES (1)");
    assertRefused(writer, "INSERT INTO over VALUES (1)");
    assertRefused(writer, "DO $$ BEGIN INSERT INTO t VALUES (1); END $$");
    Sql.run(database.connect(ON), Sql.value(writer, "SELECT remedy FROM hindsight.tables"));
    Sql.run(writer, "INSERT INTO over VALUES (1)");
    assertThat(Sql.rows(writer, "SELECT id FROM t FOR SYSTEM_TIME AS OF now()"))
        .containsExactly("1");
  }

  @Tag("slow")
  @Test
  void anEarlierSchemaAsksForItsUpgrade() throws Exception {
    ReleasedFormatTest.restore(database, "format-2-revision-1.sql");
    Connection client = database.connect();
    Sql.run(client, "UPDATE accounts SET balance = 12", "SET hindsight.strict = on");

    assertThat(
            assertState("55000", () -> Sql.run(client, "UPDATE accounts SET balance = 13"))
                .getMessage())
        .contains("needs an upgrade");
    Sql.run(
        client,
        "ALTER TABLE accounts SET SYSTEM VERSIONING (strategy = 'check')",
        "UPDATE accounts SET balance = 13");
    assertThat(Sql.rows(client, "SELECT DISTINCT state FROM hindsight.tables"))
        .containsExactly("recording");
  }

  @Tag("slow")
  @Test
  void aCatchUpThatNeverRanStaysDue() throws Exception {
    track();
    Connection client = database.connect(ON);
    Connection direct = database.direct();

    assertThatThrownBy(
            () ->
                Sql.run(
                    client,
                    "DO $$ BEGIN UPDATE t SET v = 1; COMMIT; PERFORM pg_terminate_backend(pg_backend_pid()); END $$"))
        .isInstanceOf(SQLException.class);

    Await.condition(
        direct,
        "(SELECT reason FROM hindsight.tables) = 'writes through Hindsight wait for a catch-up'");
    Sql.run(database.connect(ON), "DO $$ BEGIN UPDATE t SET v = 2; COMMIT; END $$");
    assertThat(Sql.value(direct, "SELECT state FROM hindsight.tables")).isEqualTo("recording");
  }

  private void track() throws SQLException {
    Sql.run(
        database.connect(),
        "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0); ALTER TABLE t ADD SYSTEM VERSIONING");
  }

  private static void assertRefused(Connection client, String sql) {
    assertThat(assertState("55000", () -> Sql.run(client, sql)).getMessage())
        .as(sql)
        .contains("hindsight.strict is on", "Hint: ");
  }
}
