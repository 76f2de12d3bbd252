package dev.hindsight.thin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.WayIn;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.sql.BatchUpdateException;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/** Each scenario runs on pgjdbc and on the thin driver, and must be seen to go the same way. */
class JdbcTest {
  @AutoClose private static final TestDatabase DATABASE = new TestDatabase();

  @BeforeAll
  static void makeRoutines() throws SQLException {
    Sql.run(
        DATABASE.direct(),
        "CREATE SCHEMA other",
        "CREATE TABLE parent (id int PRIMARY KEY, code text UNIQUE)",
        "CREATE TABLE child (id serial PRIMARY KEY, parent int NOT NULL REFERENCES parent)",
        "CREATE FUNCTION halves(n int, OUT low int, OUT at timestamptz) LANGUAGE sql AS $$SELECT n / 2, TIMESTAMPTZ '2026-01-01 00:00:00.000001+00'$$",
        "CREATE PROCEDURE twice(INOUT n int) LANGUAGE plpgsql AS $$BEGIN n := n * 2; END$$",
        "CREATE FUNCTION numbers() RETURNS refcursor LANGUAGE plpgsql AS $$DECLARE c refcursor; BEGIN OPEN c FOR VALUES (1), (2); RETURN c; END$$",
        "CREATE FUNCTION noisy(n int) RETURNS int LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE 'row %', n USING HINT = 'h'; RETURN n; END$$");
  }

  @Test
  void generatedKeys() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  String insert = "INSERT INTO e (label) VALUES ('x')";
                  Statement plain = connection.createStatement();
                  see.that(() -> plain.executeUpdate(insert, Statement.RETURN_GENERATED_KEYS));
                  see.that(plain::getGeneratedKeys);
                  see.that(() -> plain.execute(insert, new String[] {"id"}));
                  see.that(plain::getGeneratedKeys);
                  see.that(() -> plain.executeUpdate(insert));
                  see.that(plain::getGeneratedKeys);
                  see.that(() -> plain.executeUpdate(insert, new int[] {1}));
                  PreparedStatement batch =
                      connection.prepareStatement(
                          "INSERT INTO e (label) VALUES (?)", new String[] {"id"});
                  for (String label : List.of("a", "b")) {
                    batch.setString(1, label);
                    batch.addBatch();
                  }
                  see.that(batch::executeBatch);
                  see.that(batch::getGeneratedKeys);
                  see.that(batch::executeUpdate);
                  see.that(batch::getGeneratedKeys);
                }))
        .contains("[x|1]", "[2]", "[4, 5]", "[6]");
  }

  @Test
  void savepoints() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  see.that(connection::setSavepoint);
                  connection.setAutoCommit(false);
                  Sql.run(connection, "INSERT INTO e VALUES ('kept')");
                  Savepoint named = connection.setSavepoint("a \"name\"; ROLLBACK");
                  Savepoint numbered = connection.setSavepoint();
                  see.that(named::getSavepointName);
                  see.that(numbered::getSavepointName);
                  Sql.run(connection, "INSERT INTO e VALUES ('undone')");
                  see.that(() -> Sql.value(connection, "SELECT 1 / 0"));
                  connection.rollback(named);
                  connection.releaseSavepoint(named);
                  see.doing(() -> connection.rollback(named));
                  connection.commit();
                  see.that(() -> Sql.rows(connection, "SELECT label FROM e").toString());
                }))
        .endsWith("java.lang.String [kept]");
  }

  @Test
  void errorsKeepTheirStateMessageAndFields() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  for (String sql :
                      List.of(
                          "SELECT nothing FROM e",
                          "INSERT INTO e VALUES ('a', 1), ('b', 1)",
                          "DO $$BEGIN RAISE 'no' USING ERRCODE = 'ZZ123', HINT = 'h'; END$$",
                          "SELECT 1 / (n - 5000) FROM generate_series(1, 9000) n",
                          "SELECT count(*) FROM e FOR UPDATE")) {
                    PSQLException error =
                        catchThrowableOfType(
                            PSQLException.class, () -> connection.prepareStatement(sql).execute());
                    ServerErrorMessage fields = error.getServerErrorMessage();
                    see.that(
                        () ->
                            Arrays.asList(
                                    error.getSQLState(),
                                    error.getMessage(),
                                    fields.getPosition(),
                                    fields.getConstraint(),
                                    fields.getHint())
                                .toString());
                  }
                  see.doing(connection::commit);
                  see.doing(connection::rollback);
                  Sql.run(
                      connection, "ALTER TABLE e ADD UNIQUE (label) DEFERRABLE INITIALLY DEFERRED");
                  see.that(
                      () ->
                          Sql.rows(
                              connection, "INSERT INTO e VALUES ('a'), ('a') RETURNING label"));
                  connection.setAutoCommit(false);
                  Sql.run(connection, "INSERT INTO e VALUES ('a'), ('a')");
                  see.doing(connection::commit);
                }))
        .endsWith("fails with 23505", "fails with 23505");
  }

  @Test
  void batchesAndTheirFailures() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Statement plain = connection.createStatement();
                  see.that(plain::executeBatch);
                  plain.addBatch("INSERT INTO e VALUES ('a', 1), ('b', 2)");
                  plain.addBatch("UPDATE e SET label = 'c' WHERE label = 'a'");
                  plain.addBatch("UPDATE e SET label = 'c' WHERE label = 'a'");
                  see.that(plain::executeLargeBatch);
                  PreparedStatement insert =
                      connection.prepareStatement("INSERT INTO e VALUES ('d', ?)");
                  for (int id : new int[] {3, 1, 4}) {
                    insert.setInt(1, id);
                    insert.addBatch();
                  }
                  BatchUpdateException failure =
                      catchThrowableOfType(BatchUpdateException.class, insert::executeBatch);
                  see.that(failure::getUpdateCounts);
                  see.that(failure.getNextException()::getMessage);
                  see.that(insert::executeBatch);
                  see.that(failure::getSQLState);
                }))
        .endsWith("java.lang.String 23505");
  }

  @Test
  void severalResults() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Statement statement = connection.createStatement();
                  see.that(
                      () ->
                          statement.execute(
                              "SELECT 1; INSERT INTO e VALUES ('a'); SELECT label FROM e; DELETE FROM e WHERE false"));
                  ResultSet first = statement.getResultSet();
                  see.that(() -> statement.getMoreResults(Statement.KEEP_CURRENT_RESULT));
                  see.that(() -> first);
                  for (int i = 0; i < 4; i++) {
                    see.that(statement::getUpdateCount);
                    see.that(statement::getResultSet);
                    see.that(statement::getMoreResults);
                  }
                  see.that(first::isClosed);
                  see.that(() -> statement.execute(""));
                  see.that(statement::getUpdateCount);
                  see.that(() -> statement.executeQuery("SELECT 1; SELECT 2"));
                  see.that(() -> statement.executeQuery("INSERT INTO e VALUES ('b')"));
                  see.that(
                      connection.prepareStatement("INSERT INTO e VALUES ('c') RETURNING id")
                          ::executeUpdate);
                  see.that(() -> statement.executeUpdate("SELECT 1"));
                  see.that(() -> statement.executeQuery("SELECT label FROM e ORDER BY id"));
                }))
        .contains("[1]", "[a]", "[a, b, c]");
  }

  @Test
  void noticesArriveAsWarningsEvenBeforeAnError() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Statement statement = connection.createStatement();
                  for (String sql :
                      List.of(
                          "SELECT noisy(n) FROM generate_series(1, 40) n",
                          "SELECT noisy(7) / 0",
                          "SELECT 1")) {
                    see.doing(() -> statement.execute(sql));
                    for (SQLWarning warning = statement.getWarnings();
                        warning != null;
                        warning = warning.getNextWarning()) {
                      see.that(warning::getMessage);
                      see.that(((PSQLWarning) warning).getServerErrorMessage()::getHint);
                    }
                  }
                }))
        .contains("java.lang.String row 40");
  }

  @Test
  void parametersAreTypedWhenTheyAreBound() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  PreparedStatement statement =
                      connection.prepareStatement(
                          "SELECT label, id FROM e WHERE ? IS NULL OR id = ?");
                  statement.setInt(2, 1);
                  see.that(statement::executeQuery);
                  statement.setString(1, null);
                  see.that(() -> statement.getMetaData().getColumnTypeName(2));
                  see.that(() -> statement.getParameterMetaData().getParameterTypeName(2));
                  see.that(() -> statement.executeQuery("SELECT 1"));
                  see.doing(() -> statement.setInt(0, 1));
                  see.that(connection.prepareStatement("DELETE FROM e")::getMetaData);
                  see.that(statement::executeQuery);
                }))
        .contains("java.lang.String serial")
        .endsWith("[]");
  }

  @Test
  void callsReturnTheirOutParameters() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  CallableStatement function = connection.prepareCall("{call halves(?, ?, ?)}");
                  function.setInt(1, 9);
                  function.registerOutParameter(2, Types.INTEGER);
                  function.registerOutParameter(3, Types.TIMESTAMP);
                  see.that(function::execute);
                  see.that(() -> function.getInt(2));
                  see.that(() -> function.getTimestamp(3));
                  see.that(function::wasNull);
                  CallableStatement procedure = connection.prepareCall("CALL twice(?)");
                  procedure.setInt(1, 21);
                  procedure.registerOutParameter(1, Types.INTEGER);
                  see.that(procedure::executeUpdate);
                  see.that(() -> procedure.getObject(1));
                  connection.setAutoCommit(false);
                  CallableStatement cursor = connection.prepareCall("{? = call numbers()}");
                  cursor.registerOutParameter(1, Types.REF_CURSOR);
                  cursor.execute();
                  see.that(() -> cursor.getObject(1));
                  see.that(() -> cursor.getObject(1) instanceof ResultSet);
                }))
        .contains("java.lang.Integer 4", "java.lang.Integer 42", "[1, 2]");
  }

  @Test
  void movingAboutAResult() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  for (int type :
                      new int[] {ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.TYPE_FORWARD_ONLY}) {
                    for (int size : new int[] {0, 3}) {
                      ResultSet rows =
                          connection
                              .createStatement(type, ResultSet.CONCUR_READ_ONLY)
                              .executeQuery("SELECT generate_series(1, " + size + ")");
                      List<Callable<?>> moves =
                          List.of(
                              rows::getType,
                              rows::next,
                              rows::last,
                              rows::previous,
                              () -> rows.absolute(-3),
                              () -> rows.relative(9),
                              rows::first,
                              rows::next,
                              rows::next,
                              rows::next,
                              rows::next);
                      for (Callable<?> move : moves) {
                        see.that(move);
                        see.that(
                            () ->
                                List.of(
                                    rows.getRow(),
                                    rows.isBeforeFirst(),
                                    rows.isFirst(),
                                    rows.isLast(),
                                    rows.isAfterLast()));
                        see.that(() -> rows.getInt(1));
                      }
                    }
                  }
                }))
        .contains("java.lang.Integer 3", "fails with 24000");
  }

  @Test
  void limitsAndClosing() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Statement statement = connection.createStatement();
                  statement.setMaxRows(20);
                  statement.setMaxFieldSize(2);
                  see.that(
                      () ->
                          statement.executeQuery(
                              "SELECT 'abc'::text FROM generate_series(1, 100)"));
                  statement.execute("DELETE FROM e");
                  see.doing(() -> statement.setFetchSize(-1));
                  see.that(() -> statement.enquoteLiteral("it's"));
                  statement.closeOnCompletion();
                  ResultSet rows = statement.executeQuery("SELECT id, {fn ucase('a')} FROM e");
                  ResultSetMetaData columns = rows.getMetaData();
                  see.that(() -> rows.findColumn("nothing"));
                  see.that(
                      () ->
                          rows.getStatement().equals(statement)
                              && statement.getConnection().equals(connection));
                  rows.close();
                  see.that(statement::isClosed);
                  see.that(() -> columns.getTableName(1));
                  see.that(rows::next);
                  see.that(() -> statement.execute("SELECT 1"));
                  connection.close();
                  see.that(() -> connection.isValid(1));
                  see.that(connection::createStatement);
                }))
        .endsWith("fails with 08003");
  }

  @Test
  void changingOneSettingLeavesTheOthersAlone() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Sql.run(connection, "SET search_path = public, other");
                  connection.setAutoCommit(false);
                  connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                  connection.setReadOnly(true);
                  see.that(() -> Sql.value(connection, "SHOW search_path"));
                  see.doing(
                      () ->
                          connection.setTransactionIsolation(
                              Connection.TRANSACTION_READ_COMMITTED));
                  see.that(
                      () -> Sql.rows(connection, "INSERT INTO parent VALUES (1) RETURNING id"));
                  connection.rollback();
                  connection.setAutoCommit(true);
                  see.that(
                      () ->
                          Sql.value(connection, "SELECT current_setting('transaction_read_only')"));
                  see.that(connection::isReadOnly);
                  connection.setSchema("other");
                  connection.setClientInfo("ApplicationName", "it's mine");
                  see.that(
                      () ->
                          List.of(
                              connection.getSchema(),
                              connection.getCatalog(),
                              connection.getTransactionIsolation(),
                              connection.getClientInfo("ApplicationName")));
                }))
        .contains("java.lang.String public, other", "fails with 25006");
  }

  @Test
  void statementsThatRefuseATransactionBlockRunInAutocommit() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  see.doing(
                      () ->
                          Sql.run(
                              connection,
                              "VACUUM e",
                              "CREATE INDEX CONCURRENTLY ON e (label)",
                              "DO $$BEGIN COMMIT; END$$"));
                  Sql.run(
                      connection, "BEGIN", "INSERT INTO e VALUES ('a')", "SELECT 1", "ROLLBACK");
                  see.that(() -> Sql.value(connection, "SELECT count(*) FROM e"));
                }))
        .containsExactly("null", "java.lang.String 0");
  }

  @Test
  void aCachedPlanThatWentStaleIsMendedInAutocommit() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Sql.run(connection, "INSERT INTO e VALUES ('a')");
                  PreparedStatement all = connection.prepareStatement("SELECT * FROM e");
                  for (int i = 0; i < 7; i++) {
                    see.that(all::executeQuery);
                  }
                  Sql.run(DATABASE.direct(), "ALTER TABLE e ADD extra int DEFAULT 5");
                  see.that(all::executeQuery);
                }))
        .endsWith("[a|1|5]");
  }

  @Test
  void notificationsAreDelivered() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Sql.run(connection, "LISTEN news");
                  see.that(() -> connection.unwrap(PGConnection.class).getNotifications().length);
                  Sql.run(DATABASE.direct(), "NOTIFY news, 'hello'");
                  see.that(
                      () ->
                          connection
                              .unwrap(PGConnection.class)
                              .getNotifications(0)[0]
                              .getParameter());
                }))
        .endsWith("java.lang.String hello");
  }

  @Test
  void databaseMetadataIsPgjdbcs() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  DatabaseMetaData metadata = connection.getMetaData();
                  see.that(() -> metadata.getPrimaryKeys(null, "public", "child"));
                  see.that(() -> metadata.getImportedKeys(null, "public", "child"));
                  see.that(() -> metadata.getExportedKeys(null, "public", "parent"));
                  see.that(() -> metadata.getIndexInfo(null, "public", "parent", true, false));
                  see.that(() -> metadata.getTables(null, "public", "%", new String[] {"TABLE"}));
                  see.that(() -> metadata.getColumns(null, "pg_catalog", "%", "%"));
                  see.that(() -> metadata.getFunctionColumns(null, "public", "halves", "%"));
                  see.that(
                      () ->
                          metadata.getUDTs(
                              null, "information_schema", "%", new int[] {Types.DISTINCT}));
                  see.that(
                      () ->
                          metadata.supportsTransactionIsolationLevel(
                              Connection.TRANSACTION_SERIALIZABLE));
                  see.that(() -> metadata.getConnection().equals(connection));
                  see.that(() -> metadata.getSchemas().getMetaData().getColumnTypeName(1));
                  for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
                    if (method.getParameterCount() == 0
                        && !method
                            .getName()
                            .matches("getURL|getConnection|getTypeInfo|getDriver.*")) {
                      see.that(() -> method.invoke(metadata));
                    }
                  }
                }))
        .contains("java.lang.String PostgreSQL")
        .anyMatch(seen -> seen.contains("child_parent_fkey"))
        .anyMatch(seen -> seen.contains("parent_code_key"));
  }

  @Test
  void whatTheThinDriverCannotDoIsRefusedAsUnsupported() throws Exception {
    Connection connection = DATABASE.connect(WayIn.THIN);
    ResultSet rows =
        connection
            .createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE)
            .executeQuery("SELECT 1::oid");
    rows.next();
    PGConnection postgres = connection.unwrap(PGConnection.class);
    List<Action> calls =
        List.of(
            postgres::getCopyAPI,
            postgres::getLargeObjectAPI,
            () -> Sql.run(connection, "COPY parent TO STDOUT"),
            () -> Sql.run(connection, "COPY parent FROM STDIN"),
            () -> rows.getBlob(1),
            () -> rows.updateInt(1, 2),
            rows::deleteRow,
            () -> connection.prepareStatement("SELECT ?").setBlob(1, InputStream.nullInputStream()),
            () -> connection.unwrap(org.postgresql.core.BaseConnection.class));
    for (Action call : calls) {
      assertThatThrownBy(call::run).isInstanceOf(SQLFeatureNotSupportedException.class);
    }
    assertThat(Sql.value(connection, "SELECT 1")).isEqualTo("1");
  }

  /** Runs the scenario both ways, each time on a new table e, and returns what was seen. */
  private static List<String> same(Scenario scenario) throws Exception {
    List<String> expected = run(DATABASE.direct(), scenario);
    assertThat(run(DATABASE.connect(WayIn.THIN), scenario)).containsExactlyElementsOf(expected);
    return expected;
  }

  private static List<String> run(Connection connection, Scenario scenario) throws Exception {
    try (connection) {
      Sql.run(
          connection,
          "DROP TABLE IF EXISTS e",
          "CREATE TABLE e (label text, id serial PRIMARY KEY)");
      Witness witness = new Witness(new ArrayList<>());
      scenario.run(connection, witness);
      return witness.seen();
    }
  }

  private interface Scenario {
    void run(Connection connection, Witness see) throws Exception;
  }

  private interface Action {
    void run() throws Exception;
  }

  private record Witness(List<String> seen) {
    void that(Callable<?> call) {
      seen.add(Observed.of(call));
    }

    void doing(Action action) {
      that(
          () -> {
            action.run();
            return null;
          });
    }
  }
}
