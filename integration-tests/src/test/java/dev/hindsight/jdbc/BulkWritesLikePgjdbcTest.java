package dev.hindsight.jdbc;

import static dev.hindsight.testing.Transcript.SUCCESS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hindsight.testing.Sql;
import java.io.StringReader;
import java.io.StringWriter;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;

/** Batches, calls, updatable result sets and COPY. */
class BulkWritesLikePgjdbcTest extends LikePgjdbc {
  @Test
  void preparedBatches() throws Exception {
    compare(
        (connection, seen) -> {
          PreparedStatement update =
              connection.prepareStatement("UPDATE e SET n = ? WHERE id <= ?");
          PreparedStatement insert =
              connection.prepareStatement(
                  "INSERT INTO e (n) VALUES (?)", Statement.RETURN_GENERATED_KEYS);
          for (int round = 0; round < 7; round++) {
            for (int i = 0; i < 4; i++) {
              update.setInt(1, round == 5 && i == 2 ? -1 : round);
              update.setInt(2, i);
              update.addBatch();
              insert.setInt(1, i);
              insert.addBatch();
            }
            seen.add(round == 5 ? "23514" : SUCCESS, update::executeBatch);
            seen.add(update::getGeneratedKeys);
            seen.add(insert::executeLargeBatch);
            seen.add(insert::getGeneratedKeys);
          }
          seen.add(update::executeBatch);
          update.addBatch();
          update.clearBatch();
          seen.add(update::executeBatch);
          update.clearParameters();
          seen.add("22023", update::executeUpdate);
        });
  }

  @Tag("slow")
  @Test
  void aPreparedBatchUnderARowLimitOrAfterClosing() throws Exception {
    compare(
        (connection, seen) -> {
          for (String sql :
              List.of(
                  "UPDATE e SET n = ? -- all",
                  "WITH given AS (SELECT ?::int AS n) UPDATE e SET n = given.n FROM given",
                  "UPDATE e SET n = ? WHERE")) {
            PreparedStatement update = connection.prepareStatement(sql);
            update.setMaxRows(1);
            update.setInt(1, 4);
            update.addBatch();
            update.addBatch();
            seen.add(sql.endsWith("WHERE") ? "42601" : SUCCESS, update::executeBatch);
            update.close();
            seen.add(
                "55000",
                () -> {
                  update.addBatch();
                  return null;
                });
          }
        });
  }

  @Tag("slow")
  @Test
  void plainBatches() throws Exception {
    compare(
        (connection, seen) -> {
          Statement statement = connection.createStatement();
          statement.addBatch("INSERT INTO e (n) VALUES (1), (2)");
          statement.addBatch("CREATE TABLE other (a int)");
          statement.addBatch("DELETE FROM e WHERE id = 1");
          seen.add(statement::executeBatch);
          statement.addBatch("UPDATE e SET n = 5");
          statement.addBatch("UPDATE e SET n = -1 WHERE id = 2");
          seen.add("23514", statement::executeBatch);
          seen.add(statement::executeBatch);
        });
  }

  @Tag("slow")
  @Test
  void callsUpdatableResultSetsAndMerge() throws Exception {
    compare(
        (connection, seen) -> {
          Sql.run(
              connection,
              "CREATE FUNCTION bump(int) RETURNS int LANGUAGE sql AS 'UPDATE e SET n = n + $1 WHERE id = 1 RETURNING n'");
          CallableStatement call = connection.prepareCall("{? = call bump(?)}");
          call.registerOutParameter(1, Types.INTEGER);
          call.setInt(2, 5);
          seen.add(() -> call.execute() + " " + call.getInt(1));

          ResultSet rows =
              connection
                  .createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE)
                  .executeQuery("SELECT id, n FROM e ORDER BY id");
          rows.next();
          rows.updateInt("n", 40);
          rows.updateRow();
          rows.next();
          rows.deleteRow();
          rows.moveToInsertRow();
          rows.updateInt("id", 50);
          rows.insertRow();

          Statement statement = connection.createStatement();
          seen.add(
              () ->
                  statement.execute(
                      "EXPLAIN (ANALYZE, COSTS OFF) UPDATE e SET label = 'explained' WHERE id = 1"));
          seen.add(() -> statement.execute("EXPLAIN DELETE FROM e"));
          seen.add(
              connection.getMetaData().getDatabaseMajorVersion() >= 15 ? SUCCESS : "42601",
              () ->
                  statement.executeUpdate(
                      """
                      MERGE INTO e USING (VALUES (3), (50), (60)) s (id) ON e.id = s.id
                      WHEN MATCHED AND s.id = 3 THEN DELETE WHEN MATCHED THEN UPDATE SET id = 51
                      WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)"""));
        });
  }

  @Test
  void copy() throws Exception {
    compare(
        (connection, seen) -> {
          CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();
          seen.add(
              () -> copy.copyIn("COPY e (id, n) FROM STDIN", new StringReader("10\t1\n11\t2\n")));
          StringWriter out = new StringWriter();
          seen.add(
              () ->
                  copy.copyOut("COPY (DELETE FROM e WHERE id = 1 RETURNING *) TO STDOUT", out)
                      + " "
                      + out);
          if (!autoCommit) {
            connection.commit();
          }
          seen.add(
              "23514",
              () -> copy.copyIn("COPY e (id, n) FROM STDIN", new StringReader("12\t1\n13\t-1\n")));
          if (!autoCommit) {
            connection.rollback();
          }
          CopyIn cancelled = copy.copyIn("COPY e (id) FROM STDIN");
          cancelled.writeToCopy("14\n".getBytes(UTF_8), 0, 3);
          cancelled.cancelCopy();
          if (!autoCommit) {
            connection.rollback();
          }
          seen.add(connection::getAutoCommit);
        });
  }
}
