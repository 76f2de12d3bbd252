package dev.hindsight.thin;

import static dev.hindsight.testing.Transcript.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hindsight.testing.Sql;
import java.sql.BatchUpdateException;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/** What statements and their results do. */
class JdbcTest extends Scenarios {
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
                  see.that("0A000", () -> plain.executeUpdate(insert, new int[] {1}));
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
                  see.doing("25P01", connection::commit);
                  see.doing("25P01", connection::rollback);
                  Sql.run(
                      connection, "ALTER TABLE e ADD UNIQUE (label) DEFERRABLE INITIALLY DEFERRED");
                  see.that(
                      "23505",
                      () ->
                          Sql.rows(
                              connection, "INSERT INTO e VALUES ('a'), ('a') RETURNING label"));
                  connection.setAutoCommit(false);
                  Sql.run(connection, "INSERT INTO e VALUES ('a'), ('a')");
                  see.doing("23505", connection::commit);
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
                  see.that("0100E", () -> statement.executeQuery("SELECT 1; SELECT 2"));
                  see.that("02000", () -> statement.executeQuery("INSERT INTO e VALUES ('b')"));
                  see.that(
                      "0100E",
                      connection.prepareStatement("INSERT INTO e VALUES ('c') RETURNING id")
                          ::executeUpdate);
                  see.that("0100E", () -> statement.executeUpdate("SELECT 1"));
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
                    see.doing(
                        sql.endsWith("/ 0") ? "22012" : SUCCESS, () -> statement.execute(sql));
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
                  see.that("22023", statement::executeQuery);
                  statement.setString(1, null);
                  see.that(() -> statement.getMetaData().getColumnTypeName(2));
                  see.that(() -> statement.getParameterMetaData().getParameterTypeName(2));
                  see.that("42809", () -> statement.executeQuery("SELECT 1"));
                  see.doing("22023", () -> statement.setInt(0, 1));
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
                  // Frameworks walk the results first, and read the OUT parameters afterwards.
                  see.that(function::getMoreResults);
                  see.that(function::getUpdateCount);
                  see.that(() -> function.getInt(2));
                  see.that("02000", function::executeQuery);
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
                      List<Callable<?>> scrolls =
                          List.of(
                              rows::last,
                              rows::previous,
                              () -> rows.absolute(-3),
                              () -> rows.relative(9),
                              rows::first);
                      List<Callable<?>> moves = new ArrayList<>(List.of(rows::getType, rows::next));
                      moves.addAll(scrolls);
                      moves.addAll(Collections.nCopies(4, rows::next));
                      for (Callable<?> move : moves) {
                        see.that(
                            type == ResultSet.TYPE_FORWARD_ONLY && scrolls.contains(move)
                                ? "24000"
                                : SUCCESS,
                            move);
                        see.that(
                            () ->
                                List.of(
                                    rows.getRow(),
                                    rows.isBeforeFirst(),
                                    rows.isFirst(),
                                    rows.isLast(),
                                    rows.isAfterLast()));
                        see.that(rows.getRow() == 0 ? "24000" : SUCCESS, () -> rows.getInt(1));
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
                  see.doing("22023", () -> statement.setFetchSize(-1));
                  see.that(() -> statement.enquoteLiteral("it's"));
                  statement.closeOnCompletion();
                  ResultSet rows = statement.executeQuery("SELECT id, {fn ucase('a')} FROM e");
                  ResultSetMetaData columns = rows.getMetaData();
                  see.that("42703", () -> rows.findColumn("nothing"));
                  see.that(
                      () ->
                          rows.getStatement().equals(statement)
                              && statement.getConnection().equals(connection));
                  rows.close();
                  see.that(statement::isClosed);
                  see.that(() -> columns.getTableName(1));
                  see.that("55000", rows::next);
                  see.that("55000", () -> statement.execute("SELECT 1"));
                  connection.close();
                  see.that(() -> connection.isValid(1));
                  see.that("08003", connection::createStatement);
                }))
        .endsWith("fails with 08003");
  }
}
