package dev.hindsight.thin;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/** A query in autocommit gets a transaction and a cursor, unless it cannot give two rows. */
class KeyLookupTest {
  private static final String BY_ID = "SELECT * FROM t WHERE id = 1";

  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection client;
  private Connection observer;

  @BeforeEach
  void makeTables() throws SQLException {
    client = database.connect(FrontEnd.THIN);
    observer = database.connect(FrontEnd.THIN);
    Sql.run(
        client,
        """
        CREATE TABLE t (id int PRIMARY KEY, a int, b int, "user" text UNIQUE, part int, code text, UNIQUE (a, b) INCLUDE (code));
        CREATE UNIQUE INDEX ON t (part) WHERE part > 0;
        CREATE UNIQUE INDEX ON t (lower(code), a);
        CREATE INDEX ON t (code);
        INSERT INTO t VALUES (1, 2, 3, 'ada', 0, 'x');
        CREATE VIEW v AS TABLE t;
        CREATE FUNCTION many(t) RETURNS SETOF int LANGUAGE sql AS 'VALUES (1), (2)';
        CREATE TABLE parent (id int PRIMARY KEY);
        CREATE TABLE child () INHERITS (parent);
        CREATE TABLE parted (id int PRIMARY KEY) PARTITION BY HASH (id);
        CREATE TABLE piece PARTITION OF parted FOR VALUES WITH (MODULUS 1, REMAINDER 0);
        CREATE SCHEMA keyless;
        CREATE TABLE keyless.t (id int)""");
  }

  @Test
  void aLookupByAUniqueKeyGoesAlone() throws SQLException {
    for (String sql :
        List.of(
            BY_ID,
            "select x.id, x.a AS b from public.t x where x.id=1",
            "SELECT * FROM t AS x WHERE b = 3 AND code = 'x' AND a = 2",
            "SELECT * FROM t WHERE a = 2 AND b = 3",
            "SELECT * FROM t WHERE \"user\" = 'ada'",
            "SELECT * FROM parted WHERE id = 1")) {
      assertThat(lastSentFor(sql)).isEqualTo(sql);
    }
    PreparedStatement prepared = client.prepareStatement("SELECT a FROM t WHERE id=?");
    prepared.setInt(1, 1);
    assertThat(Sql.rows(prepared.executeQuery())).containsExactly("2");
    assertThat(lastSent()).isEqualTo("SELECT a FROM t WHERE id=$1");
  }

  @Test
  void whateverCouldGiveMoreRowsIsReadInParts() throws SQLException {
    for (String sql :
        List.of(
            "SELECT * FROM t",
            "SELECT * FROM t WHERE a = 2",
            "SELECT * FROM t WHERE code = 'x'",
            "SELECT * FROM t WHERE part = 0",
            "SELECT * FROM t WHERE id = a",
            "SELECT * FROM t WHERE id >= 1",
            "SELECT * FROM t WHERE user = 'ada'",
            "SELECT * FROM t WHERE id = 1 OR a = 2",
            "SELECT * FROM t WHERE id = 1 IS NOT NULL",
            "SELECT * FROM t, parent WHERE t.id = 1",
            "SELECT * FROM t x (a, id) WHERE id = 1",
            "SELECT generate_series(1, 2) FROM t WHERE id = 1",
            "SELECT t.many FROM t WHERE id = 1",
            "SELECT user UNION SELECT code FROM t WHERE id = 1",
            BY_ID + " UNION ALL TABLE t",
            "SELECT * FROM v WHERE id = 1",
            "SELECT * FROM parent WHERE id = 1",
            "SELECT * FROM keyless.t WHERE id = 1")) {
      assertThat(lastSentFor(sql)).as(sql).isEqualTo("COMMIT");
    }
  }

  @Test
  void aKeyIsForgottenWhenTheNameMayMeanOtherRows() throws SQLException {
    Sql.run(client, "ALTER TABLE t ADD SYSTEM VERSIONING");
    for (String change :
        List.of(
            "SET hindsight.as_of = '2020-01-01'",
            "SET search_path = keyless",
            "SELECT set_config('search_path', 'keyless', false)")) {
      assertThat(lastSentFor(BY_ID)).isEqualTo(BY_ID);
      Sql.run(client, change);
      assertThat(lastSentFor(BY_ID)).as(change).isEqualTo("COMMIT");
      Sql.run(client, "RESET ALL");
    }
    assertThat(lastSentFor(BY_ID)).isEqualTo(BY_ID);
    client.setSchema("keyless");
    assertThat(lastSentFor(BY_ID)).isEqualTo("COMMIT");
  }

  @Test
  void aBadNameFailsInTheClientsOwnStatement() {
    SQLException error =
        assertState("0A000", () -> lastSentFor("SELECT * FROM other.public.t WHERE id = 1"));
    assertThat(error.getMessage()).contains("Position: 15");
  }

  private String lastSentFor(String sql) throws SQLException {
    Sql.rows(client, sql);
    return lastSent();
  }

  private String lastSent() throws SQLException {
    int pid = client.unwrap(PGConnection.class).getBackendPID();
    return Sql.value(observer, "SELECT query FROM pg_stat_activity WHERE pid = " + pid);
  }
}
