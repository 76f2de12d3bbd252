package dev.hindsight.benchmark;

import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/**
 * The least that recording at the commit can cost: the client itself sends the one statement that
 * compares rows with their open versions. There is no function, lock, guard or capture, so it is
 * not safe.
 */
final class Floor {
  static final String LABEL = "the comparison alone, unguarded";

  private static final String COMPARE =
      """
      WITH closed AS (
        UPDATE t_history AS h SET valid_to = now() FROM t AS s
        WHERE s.id %s AND h.id = s.id AND coalesce(valid_to, 'infinity') = 'infinity'
          AND (s.name, s.status, s.amount, s.n) IS DISTINCT FROM (h.name, h.status, h.amount, h.n)
        RETURNING s.*)
      INSERT INTO t_history SELECT *, md5(id || '|' || now()), now(), now(), NULL FROM closed""";

  private final Connection connection;

  Floor(Site site) throws SQLException {
    connection = HistoryMethod.NONE.table(site, "writes_floor", Site.ROWS);
    Sql.run(
        connection,
        """
        CREATE TABLE t_history AS
        SELECT *, md5(id::text) AS scd_id, now() AS updated_at, now() AS valid_from, NULL::timestamptz AS valid_to FROM t""",
        "CREATE INDEX ON t_history (id, coalesce(valid_to, 'infinity'), valid_from)",
        "VACUUM ANALYZE t_history");
  }

  /** Updates the rows whose id meets a condition with one parameter, in one round trip. */
  Race.Work update(String condition, IntSupplier parameter) throws SQLException {
    PreparedStatement statement =
        connection.prepareStatement(
            "UPDATE t SET n = n + 1 WHERE id " + condition + "; " + COMPARE.formatted(condition));
    return () -> {
      int value = parameter.getAsInt();
      Site.execute(statement, value, value);
    };
  }

  /** Updates some rows one by one, and compares them in the round trip of the commit. */
  Race.Work transaction(int rows, IntSupplier key) throws SQLException {
    PreparedStatement update = connection.prepareStatement("UPDATE t SET n = n + 1 WHERE id = ?");
    PreparedStatement commit =
        connection.prepareStatement(COMPARE.formatted("= ANY (?)") + "; COMMIT");
    return () -> {
      connection.setAutoCommit(false);
      int[] keys = IntStream.generate(key).limit(rows).toArray();
      for (int id : keys) {
        Site.execute(update, id);
      }
      Site.execute(commit, (Object) keys);
      connection.setAutoCommit(true);
    };
  }
}
