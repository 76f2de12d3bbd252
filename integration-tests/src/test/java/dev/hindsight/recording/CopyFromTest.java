package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;

/** COPY FROM captures its keys where it can know them, and is recorded in any case. */
class CopyFromTest {
  @AutoClose private final TestDatabase database = new TestDatabase();

  @ParameterizedTest
  @EnumSource(names = {"IN_PROCESS", "EXTENDED_PROTOCOL"})
  void itRecordsItsOwnRowsAndNoOthers(FrontEnd frontEnd) throws Exception {
    Connection connection = database.connect(frontEnd);
    Connection direct = database.direct();
    Sql.run(
        connection,
        "CREATE TABLE t (id serial PRIMARY KEY, v text) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE high (v text, id int NOT NULL); ALTER TABLE t ATTACH PARTITION high DEFAULT",
        "ALTER TABLE t ADD SYSTEM VERSIONING");
    Sql.run(direct, "INSERT INTO t VALUES (99, 'only a whole comparison finds this')");

    assertThat(copy(connection, "COPY t (v) FROM STDIN", "a\nb\n")).isEqualTo(2);
    assertThat(
            copy(
                connection,
                "COPY public.t FROM STDIN (FORMAT csv) WHERE v = 'c' OR id = 12 -- some",
                "3,c\n99,x\n12,d\n"))
        .isEqualTo(2);
    assertThat(copy(connection, "COPY high FROM STDIN CSV;", "e,13\n")).isEqualTo(1);
    assertThat(connection.createStatement().executeUpdate("COPY t FROM PROGRAM 'echo 14,f' CSV"))
        .isEqualTo(1);
    for (String refused :
        List.of(
            "COPY t FROM STDIN WHERE nothing",
            "COPY t FROM STDIN WHERE",
            "COPY t FROM STDIN WHERE true, true",
            "COPY t FROM",
            "COPY t FROM STDIN (FREEZE)")) {
      assertThat(error(connection, refused)).isEqualTo(error(direct, refused));
    }

    assertThat(Sql.rows(direct, "SELECT id, v FROM t_snapshot ORDER BY id"))
        .containsExactly("1|a", "2|b", "3|c", "12|d", "13|e", "14|f");
  }

  @Test
  void aKeyThatIsSetLaterIsFoundByTheCounters() throws Exception {
    Connection connection = database.connect();
    Sql.run(
        connection,
        """
        CREATE TABLE computed (n int, id int GENERATED ALWAYS AS (-n) STORED PRIMARY KEY);
        CREATE TABLE moved (id int PRIMARY KEY);
        CREATE FUNCTION negate() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.id := -NEW.id; RETURN NEW; END';
        CREATE TRIGGER negate BEFORE INSERT ON moved FOR EACH ROW EXECUTE FUNCTION negate();
        ALTER TABLE computed ADD SYSTEM VERSIONING; ALTER TABLE moved ADD SYSTEM VERSIONING""");

    for (String table : List.of("computed", "moved")) {
      connection.clearWarnings();
      copy(connection, "COPY " + table + " FROM STDIN", "1\n");

      assertThat(connection.getWarnings().getMessage())
          .contains("after COPY, where", table + " SET SYSTEM VERSIONING (capture = 'trigger')");
      assertThat(Sql.rows(connection, "SELECT id FROM " + table + "_snapshot"))
          .containsExactly("-1");
    }
  }

  @Test
  void itCanFreezeItsRows() throws Exception {
    Connection connection = database.connect();
    Sql.run(
        connection,
        "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)",
        "ALTER TABLE t ADD SYSTEM VERSIONING",
        "BEGIN; TRUNCATE t");
    copy(connection, "COPY t FROM STDIN (FREEZE)", "2\n");
    Sql.run(connection, "COMMIT");

    assertThat(Sql.rows(connection, "SELECT id, dbt_valid_to IS NULL FROM t_snapshot ORDER BY id"))
        .containsExactly("1|f", "2|t");
    Invariants.check(database.direct());
  }

  /** PostgreSQL counts no rows of a foreign table. */
  @Test
  void aForeignPartitionIsRecorded() throws Exception {
    Connection connection = database.connect();
    Sql.run(
        connection,
        "CREATE TABLE stored (id int NOT NULL)",
        """
        CREATE EXTENSION postgres_fdw;
        CREATE SERVER here FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%s', dbname '%s');
        CREATE USER MAPPING FOR PUBLIC SERVER here OPTIONS (user 'postgres');
        CREATE TABLE t (id int NOT NULL) PARTITION BY RANGE (id);
        ALTER TABLE t ADD SYSTEM VERSIONING WITH (unique_key = 'id');
        CREATE FOREIGN TABLE far PARTITION OF t DEFAULT SERVER here OPTIONS (table_name 'stored')"""
            .formatted(Postgres.port(), database.name()));

    copy(connection, "COPY t FROM STDIN", "1\n");
    assertThat(Sql.rows(connection, "SELECT id FROM t_snapshot")).containsExactly("1");
    Sql.run(connection, "DO 'BEGIN INSERT INTO far VALUES (2); END'");
    assertThat(Sql.rows(connection, "SELECT id FROM t_snapshot ORDER BY id"))
        .containsExactly("1", "2");
  }

  private static String error(Connection connection, String sql) {
    SQLException error = catchThrowableOfType(SQLException.class, () -> copy(connection, sql, ""));
    return error.getSQLState() + " " + error.getMessage();
  }

  private static long copy(Connection connection, String sql, String rows)
      throws SQLException, IOException {
    return connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql, new StringReader(rows));
  }
}
