package dev.hindsight.protocol;

import static dev.hindsight.protocol.RawConnection.COPY_DONE;
import static dev.hindsight.protocol.RawConnection.FLUSH;
import static dev.hindsight.protocol.RawConnection.SYNC;
import static dev.hindsight.protocol.RawConnection.bind;
import static dev.hindsight.protocol.RawConnection.copyData;
import static dev.hindsight.protocol.RawConnection.describe;
import static dev.hindsight.protocol.RawConnection.execute;
import static dev.hindsight.protocol.RawConnection.int16;
import static dev.hindsight.protocol.RawConnection.int32;
import static dev.hindsight.protocol.RawConnection.message;
import static dev.hindsight.protocol.RawConnection.parse;
import static dev.hindsight.protocol.RawConnection.query;
import static dev.hindsight.protocol.RawConnection.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hindsight's own statements, and the write paths that only the protocol has. */
class ProtocolHistoryTest {
  private final TestDatabase database = new TestDatabase();
  private Connection observer;
  private RawConnection client;
  private String before;

  @BeforeEach
  void track() throws Exception {
    observer = database.direct();
    client = RawConnection.login(TestServer.shared().pgPort(), database.name());
    client.ask(
        query("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'old')"));
    assertThat(client.ask(run("ALTER TABLE t ADD SYSTEM VERSIONING"), SYNC))
        .containsExactly("1", "2", "n", "C ALTER TABLE", "Z I");
    before = Sql.value(observer, "SELECT clock_timestamp()::text");
    client.ask(query("UPDATE t SET v = 'new'"));
  }

  @AfterEach
  void checkHistory() throws Exception {
    try (database) {
      client.close();
      Invariants.check(observer);
    }
  }

  @Test
  void aTimeIsAParameterAndRevisionsKeepTheirTags() throws Exception {
    assertThat(
            client
                .ask(
                    parse("s", "SELECT v FROM t FOR SYSTEM_TIME AS OF $1"),
                    describe('S', "s"),
                    SYNC)
                .get(2))
        .startsWith("T v[");
    assertThat(client.ask(bind("", "s", before), execute("", 0), SYNC)).contains("D old");

    String purge = "DELETE HISTORY FROM t BEFORE SYSTEM_TIME now()";
    assertThat(
            client.ask(
                parse("", purge),
                describe('S', ""),
                bind("", "", List.of(1)),
                execute("", 1),
                SYNC))
        .containsExactly("1", "t", "n", "2", "C DELETE 1", "Z I");
  }

  @Tag("slow")
  @Test
  void aStartUpOptionPinsAConnectionToThePast() throws Exception {
    String option = "-c hindsight.as_of=" + before.replace(" ", "\\ ");
    try (RawConnection pinned =
        RawConnection.login(TestServer.shared().pgPort(), database.name(), "options", option)) {
      assertThat(pinned.ask(query("SELECT v FROM t"))).contains("D old");
      assertThat(pinned.ask(query("DELETE FROM t")).get(0)).startsWith("E ERROR");
      pinned.send(run("SELECT 1"), run("COPY t FROM STDIN"), SYNC, copyData("2\tx\n"), COPY_DONE);
      assertThat(pinned.ask(SYNC)).anyMatch(reply -> reply.startsWith("E ERROR"));
    }
    assertThat(Sql.rows(observer, "TABLE t")).containsExactly("1|new");
  }

  @Tag("slow")
  @Test
  void aPreparedStatementFollowsTheSessionsTime() throws Exception {
    String read = bind("", "s") + execute("", 0);
    assertThat(
            client.ask(
                parse("s", "SELECT v FROM t"),
                read,
                run("SET hindsight.as_of = '" + before + "'"),
                read,
                run("RESET hindsight.as_of"),
                read,
                SYNC))
        .filteredOn(reply -> reply.startsWith("D"))
        .containsExactly("D new", "D old", "D new");
  }

  @Test
  void aCommandRunsAtItsExecuteAndItsRowsCanBeFetchedInParts() throws Exception {
    Sql.run(observer, "INSERT INTO t VALUES (2, 'direct')");
    client.send(parse("", "SNAPSHOT"), bind("p", ""), describe('P', "p"), FLUSH);
    assertThat(client.until("T").get(2)).startsWith("T table_name");
    assertThat(client.ask(execute("p", 1), execute("p", 1), SYNC))
        .containsExactly("D public.t 1 0 0", "s", "C SELECT 0", "Z I");
  }

  @Test
  void aStatementOrAPortalFromBeforeTheTrackingIsRecorded() throws Exception {
    client.ask(query("CREATE TABLE late (id int PRIMARY KEY)"));
    client.ask(
        parse("s", "INSERT INTO late VALUES ($1)"), bind("", "s", "1"), execute("", 0), SYNC);
    assertThat(
            client.ask(
                run("BEGIN"),
                bind("p", "s", "2"),
                run("ALTER TABLE late ADD SYSTEM VERSIONING"),
                execute("p", 0),
                run("COMMIT"),
                SYNC))
        .contains("C INSERT 0 1", "C COMMIT");
    client.ask(bind("", "s", "3"), execute("", 0), SYNC);
    assertThat(Sql.rows(observer, "SELECT id FROM late_snapshot ORDER BY 1"))
        .containsExactly("1", "2", "3");
  }

  @Tag("slow")
  @Test
  void aQueryCommitsThePipelineThatItEnds() throws Exception {
    assertThat(client.ask(run("SELECT 1"), query("SELECT 2"))).endsWith("Z I");
    assertThat(client.ask(run("INSERT INTO t VALUES (2)"), query("SELECT 2"))).endsWith("Z I");
    assertThat(Sql.value(observer, "SELECT count(*) FROM t_snapshot WHERE id = 2")).isEqualTo("1");
  }

  @Tag("slow")
  @Test
  void aWriteByAFunctionThatIsCalledByItsOidIsRecorded() throws Exception {
    client.ask(query("CREATE FUNCTION empty() RETURNS void LANGUAGE sql AS 'DELETE FROM t'"));
    int oid = Integer.parseInt(Sql.value(observer, "SELECT 'empty'::regproc::oid"));
    assertThat(client.ask(message('F', int32(oid) + int16(0) + int16(0) + int16(0))))
        .containsExactly("V " + int32(-1), "Z I");
    assertThat(Sql.rows(observer, "SELECT FROM t_snapshot WHERE dbt_valid_to IS NULL")).isEmpty();
  }

  @Test
  void whatWouldHideAWriteOrACommitIsRefusedAndAbortsTheTransaction() throws Exception {
    client.ask(parse("done", "COMMIT"), SYNC);
    for (String hidden :
        List.of(run("EXECUTE done"), bind("", "hindsight.unnamed") + execute("", 0))) {
      assertThat(client.ask(run("BEGIN"), run("DELETE FROM t"), hidden, run("COMMIT"), SYNC))
          .anyMatch(reply -> reply.startsWith("E ERROR 0A000"))
          .endsWith("Z E");
      client.ask(query("ROLLBACK"));
    }
  }

  @Test
  void aRefusalTakesItsPlaceInAPipelineAndUndoesIt() throws Exception {
    String bad = run("SELECT * FROM t FOR SYSTEM_TIME");
    List<String> replies = client.ask(run("CREATE TABLE undone ()"), bad, run("SELECT 1"), SYNC);
    assertThat(replies).hasSize(6).startsWith("1", "2", "n", "C CREATE TABLE").endsWith("Z I");
    assertThat(replies.get(4)).startsWith("E ERROR 42601");
    assertThat(Sql.value(observer, "SELECT to_regclass('undone') IS NULL")).isEqualTo("t");

    assertThat(client.ask(run("SELECT nope"), bad, SYNC))
        .containsExactly("E ERROR 42703 column \"nope\" does not exist 8", "Z I");
    assertThat(client.ask(query("DELETE FROM t WHERE v <> '\u00ff'")).get(0))
        .startsWith("E ERROR 22021");
  }

  @Tag("slow")
  @Test
  void aNameOutsideAsciiIsFoundInAnotherEncoding() throws Exception {
    try (RawConnection latin =
        RawConnection.login(
            TestServer.shared().pgPort(), database.name(), "client_encoding", "LATIN1")) {
      latin.ask(
          query(
              "CREATE TABLE caf\u00e9 (cl\u00e9 int PRIMARY KEY); ALTER TABLE caf\u00e9 ADD SYSTEM VERSIONING"));
      assertThat(latin.ask(query("INSERT INTO caf\u00e9 VALUES (1)")))
          .containsExactly("C INSERT 0 1", "Z I");
      assertThat(latin.ask(query("SELECT '\u00e9' FROM caf\u00e9 FOR SYSTEM_TIME ALL")))
          .contains("D \u00e9");
    }
    assertThat(Sql.rows(observer, "SELECT cl\u00e9 FROM caf\u00e9_snapshot")).containsExactly("1");
  }
}
