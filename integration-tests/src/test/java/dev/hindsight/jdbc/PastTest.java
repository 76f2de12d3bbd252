package dev.hindsight.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Expect;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Pgjdbc;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.io.StringReader;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** What the behaviour scripts cannot show of the past: URLs, parameters and prepared statements. */
class PastTest {
  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection owner;
  private OffsetDateTime then;

  @BeforeEach
  void trackAndChange() throws SQLException {
    owner = database.connect();
    Sql.run(
        owner,
        "CREATE TABLE t (id int PRIMARY KEY, v int, tags jsonb DEFAULT '{\"a\": 1}')",
        "INSERT INTO t VALUES (1, 10), (2, 20)",
        "CREATE VIEW tagged AS SELECT id, v FROM t WHERE tags ? 'a'",
        "ALTER TABLE t ADD SYSTEM VERSIONING");
    then = OffsetDateTime.parse(Sql.value(owner, "SELECT to_json(now()) #>> '{}'"));
    Sql.run(owner, "UPDATE t SET v = v + 1");
  }

  @ParameterizedTest
  @EnumSource
  void aConnectionCanStartInThePastAndAPreparedStatementFollowsTheSetting(FrontEnd frontEnd)
      throws SQLException {
    boolean jdbc = frontEnd == FrontEnd.IN_PROCESS || frontEnd == FrontEnd.THIN;
    Connection past =
        database.connect(
            frontEnd,
            jdbc
                ? "asOf=" + then.toString().replace('T', ' ')
                : "options=-c hindsight.as_of=" + then);
    PreparedStatement query = past.prepareStatement("SELECT v FROM tagged WHERE id = ?");
    query.setInt(1, 1);
    // From its fifth run, pgjdbc has PostgreSQL keep the statement.
    for (int run = 0; run < 7; run++) {
      assertThat(Sql.rows(query.executeQuery())).containsExactly("10");
      Sql.run(past, "SET hindsight.as_of = ''");
      assertThat(Sql.rows(query.executeQuery())).containsExactly("11");
      Sql.run(past, "RESET hindsight.as_of");
    }
    Expect.assertState("25006", () -> Sql.run(past, "DELETE FROM t"));
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource
  void timesAndConditionsCanBeParameters(FrontEnd frontEnd) throws SQLException {
    Connection connection = database.connect(frontEnd);
    assertThat(
            rows(
                connection,
                "SELECT id, old_v, new_v FROM t FOR SYSTEM_TIME DIFF FROM ? TO ? WHERE id = ?",
                then,
                then.plusDays(1),
                2))
        .containsExactly("2|20|21");
    assertThat(rows(connection, "RESTORE TABLE t TO SYSTEM_TIME ? WHERE id = ?", then, 1))
        .containsExactly("0|1|0");
    assertThat(rows(connection, "ERASE HISTORY FROM t WHERE v = ?", 21)).containsExactly("2|1|t");
    PreparedStatement purge =
        connection.prepareStatement("DELETE HISTORY FROM t BEFORE SYSTEM_TIME ?");
    purge.setObject(1, then.plusDays(1));
    assertThat(purge.executeUpdate()).isEqualTo(2);
    assertThat(Sql.rows(connection, "SELECT id, v FROM t FOR SYSTEM_TIME ALL ORDER BY id"))
        .containsExactly("1|10", "2|21");
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource
  void aWriteInARoutinesBodyReadsThePastWhenItIsCalled(FrontEnd frontEnd) throws SQLException {
    Pgjdbc.assumeItCanSend("BEGIN ATOMIC", frontEnd);
    Connection connection = database.connect(frontEnd);
    Sql.run(
        connection,
        """
        CREATE PROCEDURE undo(at timestamptz) BEGIN ATOMIC
          UPDATE t SET v = past.v FROM t FOR SYSTEM_TIME AS OF at past WHERE past.id = t.id;
          DELETE FROM t USING t past FOR SYSTEM_TIME AS OF at WHERE past.id = t.id AND past.v = 20;
        END""");
    assertThat(Sql.rows(connection, "SELECT v FROM t ORDER BY id")).containsExactly("11", "21");

    Sql.run(connection, "CALL undo('" + then + "')");

    assertThat(Sql.rows(connection, "SELECT id, v FROM t")).containsExactly("1|10");
    Invariants.check(owner);
  }

  @Test
  void aBadAsOfIsRefusedAtOnceAndCopyObeysAGoodOne() throws Exception {
    Expect.assertState("22007", () -> database.connect("asOf=teatime"));
    Expect.assertState("22023", () -> database.connect("as_of=2024-01-01"));
    CopyManager copy = database.connect("asOf=" + then).unwrap(PGConnection.class).getCopyAPI();
    StringWriter out = new StringWriter();
    copy.copyOut("COPY t (v) TO STDOUT", out);
    assertThat(out.toString().lines()).containsExactlyInAnyOrder("10", "20");
    Expect.assertState(
        "25006", () -> copy.copyIn("COPY t (id) FROM STDIN", new StringReader("3\n")));
  }

  @Test
  void aRevokedRightStopsAConnectionThatHasJustTravelled() throws SQLException {
    Sql.run(owner, "CREATE ROLE past_reader LOGIN", "GRANT SELECT ON t TO past_reader");
    Connection reader = database.connect("user=past_reader");
    assertThat(Sql.value(reader, "SELECT count(*) FROM t FOR SYSTEM_TIME ALL")).isEqualTo("4");
    Sql.run(database.direct(), "REVOKE SELECT ON t FROM past_reader");
    Expect.assertState(
        "42501", () -> Sql.run(reader, "SELECT count(*) FROM t FOR SYSTEM_TIME ALL"));
  }

  @Test
  void whatAConnectionHasJustLookedUpDoesNotOutliveAChange() throws SQLException {
    Sql.run(database.direct(), "ALTER TABLE t RENAME id TO k");
    Sql.run(owner, "UPDATE t SET v = 12 WHERE v = 11");
    assertThat(Sql.rows(owner, "SELECT v FROM t FOR SYSTEM_TIME ALL WHERE k = 1 ORDER BY v"))
        .containsExactly("10", "11", "12");
    Sql.run(owner, "SET search_path = pg_catalog");
    Expect.assertState("42P01", () -> Sql.run(owner, "SELECT * FROM t FOR SYSTEM_TIME ALL"));
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource
  void aNameThatTwoSchemasShareFollowsEveryWayToChangeThePath(FrontEnd frontEnd)
      throws SQLException {
    Sql.run(
        owner,
        "CREATE SCHEMA other",
        "CREATE TABLE other.t (LIKE t)",
        "CREATE FUNCTION other.go_back() RETURNS void LANGUAGE plpgsql AS 'BEGIN SET search_path = public; END'");
    Connection connection = database.connect(frontEnd);
    List<String> waysBack =
        List.of(
            "RESET search_path",
            "SET SCHEMA 'public'",
            "SELECT set_config('search' || '_path', 'public', false)",
            "SELECT go_back()",
            "");
    for (String back : waysBack) {
      connection.setSchema("other");
      Sql.run(connection, "UPDATE t SET v = v + 1", back);
      if (back.isEmpty()) {
        connection.setSchema("public");
      }
      Sql.run(connection, "UPDATE t SET v = v + 1");
      Invariants.check(owner);
    }
    Sql.run(
        connection,
        "BEGIN",
        "SET LOCAL search_path = other",
        "UPDATE t SET v = v + 1",
        "COMMIT",
        "UPDATE t SET v = v + 1");
    assertThat(Sql.value(owner, "SELECT count(*) FROM t_snapshot WHERE id = 1")).isEqualTo("8");
  }

  private static List<String> rows(Connection connection, String sql, Object... parameters)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return Sql.rows(statement.executeQuery());
  }
}
