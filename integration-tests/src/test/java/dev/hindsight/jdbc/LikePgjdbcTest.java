package dev.hindsight.jdbc;

import static dev.hindsight.testing.Transcript.SUCCESS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hindsight.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Single statements, their settings and errors, and transactions. */
class LikePgjdbcTest extends LikePgjdbc {
  private static final String TOO_MANY_RESULTS = "0100E";
  private static final String NO_DATA = "02000";

  @Test
  void countsAndTheErrorsOfTheWrongExecuteMethod() throws Exception {
    compare(
        (connection, seen) -> {
          Statement statement = connection.createStatement();
          for (String sql :
              List.of(
                  "UPDATE e SET n = n + 1 WHERE n < 9",
                  "UPDATE e SET n = 0 WHERE false",
                  "UPDATE e SET n = n + 1 RETURNING n",
                  "UPDATE e SET n = 1; UPDATE e SET n = 2 WHERE id = 1",
                  "UPDATE e SET n = 3 RETURNING id; SELECT 1; -- done",
                  "")) {
            boolean givesRows = sql.contains("RETURNING");
            String asUpdate = givesRows ? TOO_MANY_RESULTS : SUCCESS;
            String asQuery = !givesRows ? NO_DATA : sql.contains(";") ? TOO_MANY_RESULTS : SUCCESS;
            seen.add(asUpdate, () -> statement.executeUpdate(sql));
            seen.add(asUpdate, () -> statement.executeLargeUpdate(sql));
            seen.add(asQuery, () -> statement.executeQuery(sql));
            seen.add(() -> statement.execute(sql));
            seen.results(statement);
          }
          statement.close();
          seen.add("55000", statement::getUpdateCount);
          seen.add("55000", () -> statement.execute("DELETE FROM e"));
        });
  }

  @Tag("slow")
  @Test
  void countsOfFewRowsWhateverTheLimitsOnRows() throws Exception {
    compare(
        (connection, seen) -> {
          for (String sql :
              List.of(
                  "INSERT INTO e (n) VALUES (?), (2), (3)",
                  "INSERT INTO e (n) VALUES (?) UNION ALL SELECT generate_series(1, 3)",
                  "UPDATE e SET n = n + 1 WHERE e.id = ?",
                  "UPDATE e SET n = n + 1 WHERE id = ? OR id = 2",
                  "DELETE FROM e WHERE id = ? AND n = 100")) {
            PreparedStatement statement = connection.prepareStatement(sql);
            statement.setMaxRows(1);
            statement.setFetchSize(1);
            for (int i = 0; i < 7; i++) {
              statement.setInt(1, i);
              seen.add(statement::executeUpdate);
              seen.results(statement);
              statement.addBatch();
            }
            seen.add(() -> Arrays.toString(statement.executeBatch()));
          }
        });
  }

  @Tag("slow")
  @Test
  void anExecutionClosesTheRowsOfTheLastAndSurvivesItsFailure() throws Exception {
    compare(
        (connection, seen) -> {
          String sql = "UPDATE e SET n = 6 / ? WHERE id = 1";
          PreparedStatement returning = connection.prepareStatement(sql + " RETURNING n");
          returning.setInt(1, 1);
          ResultSet first = returning.executeQuery();
          returning.setInt(1, 2);
          ResultSet second = returning.executeQuery();
          seen.add(first::isClosed);
          seen.add(second::isClosed);
          returning.close();
          seen.add(second::isClosed);

          PreparedStatement counting = connection.prepareStatement(sql);
          for (int divisor : List.of(1, 0, 2, 3, 0, 6, 1, 2, 0, 3)) {
            counting.setInt(1, divisor);
            seen.add(divisor == 0 ? "22012" : SUCCESS, counting::executeUpdate);
            seen.add(connection::getAutoCommit);
            if (!autoCommit) {
              connection.commit();
            }
            seen.add(() -> Sql.rows(connection, "SELECT n FROM e WHERE id = 1"));
          }
        });
  }

  @Test
  void generatedKeys() throws Exception {
    compare(
        (connection, seen) -> {
          Statement plainStatement = connection.createStatement();
          for (String sql :
              List.of(
                  "INSERT INTO e (label) VALUES ('x'), ('y') -- two",
                  "INSERT INTO e (label) VALUES ('z') RETURNING label, id * 2;",
                  "WITH w AS (SELECT 1) UPDATE e SET n = 7 WHERE id = 1",
                  "WITH w AS (UPDATE e SET n = 8 WHERE id = 1) SELECT 1",
                  "DELETE FROM e WHERE false")) {
            seen.add(() -> plainStatement.executeUpdate(sql, Statement.RETURN_GENERATED_KEYS));
            seen.add(plainStatement::getGeneratedKeys);
            seen.add(() -> plainStatement.execute(sql, new String[] {"id"}));
            seen.add(plainStatement::getGeneratedKeys);
            seen.add("0A000", () -> plainStatement.execute(sql, new int[] {1}));
            seen.add("0A000", () -> plainStatement.execute(sql, (int[]) null));
            PreparedStatement prepared =
                connection.prepareStatement(sql, new String[] {"id", "label"});
            // From the fifth execution, pgjdbc names the statement and asks for binary results.
            for (int i = 0; i < 7; i++) {
              seen.add(prepared::execute);
              seen.add(prepared::getGeneratedKeys);
              seen.results(prepared);
            }
          }
          ResultSet returned =
              plainStatement.executeQuery("UPDATE e SET n = 0 WHERE id = 1 RETURNING id");
          returned.next();
          seen.add("22023", () -> returned.getObject(2));
          seen.add("22023", () -> returned.getMetaData().getColumnName(2));
          seen.add(() -> returned.getInt("ID"));
          seen.add("42703", () -> returned.findColumn("hindsight_captured"));
          seen.add("42703", () -> returned.getObject("hindsight_captured"));
          seen.add(plainStatement::getGeneratedKeys);
        });
  }

  @Tag("slow")
  @Test
  void parametersOfEveryKindAndAcrossStatements() throws Exception {
    compare(
        (connection, seen) -> {
          PreparedStatement statement =
              connection.prepareStatement(
                  "UPDATE e SET raw = ?, at = ?, label = ?, tags = ? WHERE doc ?? 'k'; SELECT ?::int;"
                      + " UPDATE e SET raw = ?, at = {ts '2024-01-01 00:00:00'} WHERE id = ?");
          byte[] bytes = {1, 2};
          Timestamp at = Timestamp.valueOf("2024-05-06 07:08:09.123456");
          statement.setBytes(1, bytes);
          statement.setTimestamp(2, at);
          statement.setCharacterStream(3, new StringReader("streamed, and cut"), 8);
          statement.setArray(4, connection.createArrayOf("int4", new Integer[] {1, 2}));
          statement.setObject(5, "5", Types.OTHER);
          statement.setBinaryStream(6, new ByteArrayInputStream(new byte[] {3}));
          statement.setLong(7, 2);
          bytes[0] = 9;
          at.setNanos(0);
          seen.add(
              "22023",
              () -> {
                statement.setInt(8, 0);
                return null;
              });
          for (int i = 0; i < 2; i++) {
            seen.add(statement::execute);
            seen.results(statement);
          }
          PreparedStatement one = connection.prepareStatement("UPDATE e SET n = ? RETURNING label");
          seen.add(one::getMetaData);
          seen.add(() -> one.getParameterMetaData().getParameterTypeName(1));
          seen.add("42809", () -> one.execute("SELECT 1"));
          if (!autoCommit) {
            PreparedStatement blob =
                connection.prepareStatement("UPDATE e SET file = ? WHERE id = 3");
            blob.setBlob(1, new ByteArrayInputStream("large".getBytes(UTF_8)));
            seen.add(blob::executeUpdate);
            seen.add(() -> Sql.rows(connection, "SELECT lo_get(oid) FROM pg_largeobject_metadata"));
            Sql.run(connection, "UPDATE e SET file = NULL");
          }
        });
  }

  @Test
  void errorPositions() throws Exception {
    compare(
        (connection, seen) -> {
          for (String sql :
              List.of(
                  "UPDATE e SET label = '😀😀', n = ?, id = ? WHERE doc ?? 'k' AND nope",
                  "WITH a AS (DELETE FROM e WHERE n IN (?, ?) RETURNING id) SELECT nope FROM a",
                  "SELECT ?;\n  INSERT INTO e (n) VALUES (?) RETURNING nope",
                  "UPDATE e SET n = ?, id = ? WHERE n = RETURNING id",
                  "UPDATE e SET n = ? WHERE n = ? AND ",
                  "UPDATE e SET n = ? WHERE (n = ?",
                  "INSERT INTO e (n, id) VALUES (?, ?) oops")) {
            PreparedStatement statement = connection.prepareStatement(sql);
            statement.setInt(1, 1);
            statement.setInt(2, 1);
            seen.add(sql.contains("nope") ? "42703" : "42601", statement::execute);
          }
        });
  }

  @Tag("slow")
  @Test
  void statementSettings() throws Exception {
    compare(
        (connection, seen) -> {
          Statement statement =
              connection.createStatement(
                  ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY);
          statement.setMaxRows(2);
          ResultSet rows = statement.executeQuery("UPDATE e SET n = 9 RETURNING id");
          seen.add(
              () -> rows.last() + " " + rows.getRow() + " " + (rows.getStatement() == statement));
          seen.add(() -> statement.executeUpdate("UPDATE e SET n = 8"));
          seen.add(rows::isClosed);

          Statement streaming = connection.createStatement();
          streaming.setFetchSize(1);
          streaming.closeOnCompletion();
          ResultSet streamed = streaming.executeQuery("UPDATE e SET n = 7 RETURNING id");
          seen.add(() -> streamed);
          streamed.close();
          seen.add(streaming::isClosed);
        });
  }

  @Tag("slow")
  @Test
  void aCachedPlanThatGoesStale() throws Exception {
    compare(
        (connection, seen) -> {
          PreparedStatement statement =
              connection.prepareStatement("UPDATE e SET n = n + 1 RETURNING n");
          for (int i = 0; i < 7; i++) {
            seen.add(statement::executeQuery);
          }
          Sql.run(connection, "DO $$ BEGIN ALTER TABLE e ALTER n TYPE bigint; END $$");
          seen.add(statement::executeQuery);
          for (int i = 0; i < 7; i++) {
            seen.add(statement::executeQuery);
          }
          Sql.run(connection, "DEALLOCATE ALL");
          seen.add(statement::executeQuery);
        });
  }

  @Test
  void everyWayToEndATransaction() throws Exception {
    compare(
        (connection, seen) -> {
          connection.setAutoCommit(false);
          Sql.run(connection, "UPDATE e SET n = 10 WHERE id = 1");
          Savepoint savepoint = connection.setSavepoint();
          Sql.run(connection, "DELETE FROM e");
          connection.rollback(savepoint);
          connection.commit();
          connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
          Sql.run(connection, "UPDATE e SET n = 20 WHERE id = 2");
          connection.setAutoCommit(true);
          seen.add(
              "25P01",
              () -> {
                connection.commit();
                return null;
              });
          Sql.run(connection, "BEGIN", "UPDATE e SET n = 30 WHERE id = 3");
          connection.setAutoCommit(false);
          connection.commit();
          Sql.run(connection, "DELETE FROM e");
          connection.rollback();
          connection.setAutoCommit(true);
          connection.setReadOnly(true);
          seen.add(
              () ->
                  connection
                      .createStatement()
                      .executeUpdate("UPDATE e SET label = 'in autocommit'"));
          connection.setAutoCommit(false);
          seen.add("25006", () -> connection.createStatement().executeUpdate("UPDATE e SET n = 0"));
          connection.rollback();
          connection.setReadOnly(false);
        });
  }
}
