package dev.hindsight.recording;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;
import org.postgresql.PGConnection;

/** COPY, MERGE and a rollback to a savepoint read a few rows, however many the table has. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class RouteCostTest {
  private static final int ROWS = 3_000;
  private static final long FEW = 200;
  private static final String ROWS_READ =
      """
      SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
      WHERE relnamespace = 'public'::regnamespace""";

  private interface Writes {
    void run() throws Exception;
  }

  private final TestDatabase database = new TestDatabase();
  private int lastId = ROWS;

  @BeforeAll
  void track() throws SQLException {
    Sql.run(
        database.connect(),
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "INSERT INTO t SELECT g, 0 FROM generate_series(1, " + ROWS + ") g",
        "CREATE FUNCTION may_write() RETURNS void LANGUAGE sql AS 'DELETE FROM t WHERE false'",
        "CREATE FUNCTION bump(int) RETURNS void LANGUAGE sql AS 'UPDATE t SET v = v + 1 WHERE id = $1'",
        "ALTER TABLE t ADD SYSTEM VERSIONING",
        "ANALYZE");
  }

  @AfterAll
  void checkAndDrop() throws SQLException {
    try (database) {
      Invariants.check(database.direct());
    }
  }

  @ParameterizedTest
  @EnumSource(names = "THIN", mode = Mode.EXCLUDE)
  void copy(FrontEnd frontEnd) throws Exception {
    Connection connection = database.connect(frontEnd);
    assertRecordsAFewRows(
        connection,
        id ->
            () ->
                assertThat(
                        connection
                            .unwrap(PGConnection.class)
                            .getCopyAPI()
                            .copyIn("COPY t FROM STDIN", new StringReader(id + "\t0\n")))
                    .isEqualTo(1));
  }

  @ParameterizedTest
  @EnumSource
  void merge(FrontEnd frontEnd) throws Exception {
    Connection connection = database.connect(frontEnd);
    assumeTrue(connection.getMetaData().getDatabaseMajorVersion() >= 17, "needs MERGE RETURNING");
    PreparedStatement merge =
        connection.prepareStatement(
            """
            MERGE INTO t USING (VALUES (?::int)) AS s (n) ON id = n
            WHEN MATCHED THEN UPDATE SET id = -id WHEN NOT MATCHED THEN INSERT VALUES (n, 0)""");
    assertRecordsAFewRows(
        connection,
        id ->
            () -> {
              merge.setInt(1, id);
              assertThat(merge.executeUpdate()).isEqualTo(1);
              merge.addBatch();
              merge.addBatch();
              assertThat(merge.executeBatch()).containsExactly(1, 1);
            });
  }

  @ParameterizedTest
  @EnumSource
  void rollbackToASavepoint(FrontEnd frontEnd) throws Exception {
    Connection connection = database.connect(frontEnd);
    assertRecordsAFewRows(
        connection,
        id ->
            () -> {
              Sql.run(connection, "SELECT may_write()", insert(id));
              Savepoint savepoint = connection.setSavepoint();
              Sql.run(connection, "SELECT bump(1)");
              assertState("23505", () -> Sql.run(connection, insert(1)));
              connection.rollback(savepoint);
              Sql.run(connection, "SAVEPOINT s; SELECT 1", insert(0), "ROLLBACK TO s");
            });
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_PROCESS", "EXTENDED_PROTOCOL"})
  void autosave(FrontEnd frontEnd) throws Exception {
    Connection connection = database.connect(frontEnd, "autosave=always");
    PreparedStatement batch = connection.prepareStatement("INSERT INTO t VALUES (?, 0)");
    assertRecordsAFewRows(
        connection,
        id ->
            () -> {
              Sql.run(connection, "SELECT may_write()", insert(id));
              assertState("23505", () -> Sql.run(connection, insert(1)));
              assertState("22012", () -> Sql.run(connection, "SELECT bump(1), 1 / (random() * 0)"));
              assertState("23505", () -> Sql.run(connection, insert(0) + "; " + insert(1)));
              for (int key : new int[] {0, 1}) {
                batch.setInt(1, key);
                batch.addBatch();
              }
              assertState("23505", batch::executeBatch);
            });
  }

  @Test
  void autosaveForgetsOnlyWhatItHasUndone() throws Exception {
    Connection connection = database.connect("autosave=always");
    Statement statement = connection.createStatement();
    long earlier =
        rowsRead(
            connection,
            () -> {
              statement.execute("SELECT bump(2)");
              assertState("23505", () -> statement.execute(insert(1)));
            });
    // This error is pgjdbc's own, and comes after the write has succeeded.
    long kept =
        rowsRead(
            connection,
            () -> assertState("0100E", () -> statement.executeUpdate("SELECT bump(2)")));

    assertThat(earlier).isGreaterThan(ROWS);
    assertThat(kept).isGreaterThan(ROWS);
    assertThat(Sql.rows(connection, "SELECT v FROM t_snapshot WHERE id = 2 ORDER BY v"))
        .containsExactly("0", "1", "2");
    connection.commit();
  }

  @Test
  void aTransactionWithManyKeysStopsReadingThemAtEachSavepoint() throws SQLException {
    Connection connection = database.connect();
    Sql.run(
        connection,
        "CREATE TABLE long_keys (id text PRIMARY KEY); ALTER TABLE long_keys ADD SYSTEM VERSIONING",
        "BEGIN; SELECT may_write()",
        "INSERT INTO long_keys SELECT repeat('x', 10000) || g FROM generate_series(1, 100) g",
        "SAVEPOINT s;".repeat(60),
        "DELETE FROM long_keys; ROLLBACK TO s");
    Statement commit = connection.createStatement();
    commit.execute("COMMIT");

    assertThat(commit.getWarnings().getMessage())
        .contains("long_keys", "a rollback to a savepoint");
    assertThat(Sql.value(connection, "SELECT count(*) FROM long_keys_snapshot")).isEqualTo("100");
  }

  /** The writes must insert the id that they are given. */
  private void assertRecordsAFewRows(Connection connection, IntFunction<Writes> writes)
      throws Exception {
    int id = ++lastId;
    assertThat(rowsRead(connection, writes.apply(id))).isBetween(1L, FEW);
    assertThat(Sql.rows(connection, "SELECT v FROM t_snapshot WHERE id = " + id))
        .containsExactly("0");
    connection.close();
  }

  private static String insert(int id) {
    return "INSERT INTO t VALUES (" + id + ", 0)";
  }

  /** A chained transaction is never idle, so the counters are not flushed in between. */
  private static long rowsRead(Connection connection, Writes writes) throws Exception {
    connection.setAutoCommit(false);
    long before = Long.parseLong(Sql.value(connection, ROWS_READ));
    writes.run();
    Sql.run(connection, "COMMIT AND CHAIN");
    long after = Long.parseLong(Sql.value(connection, ROWS_READ));
    connection.commit();
    return after - before;
  }
}
