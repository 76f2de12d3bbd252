package dev.hindsight.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.largeobject.LargeObject;
import org.postgresql.largeobject.LargeObjectManager;

/** pgjdbc's large objects have a way of their own to commit. */
class LargeObjectTest {
  @AutoClose private final TestDatabase database = new TestDatabase();

  @Test
  void aCommitOnCloseIsRecorded() throws SQLException {
    Connection connection = database.connect();
    Sql.run(
        connection,
        "CREATE TABLE t (id int PRIMARY KEY, content oid)",
        "ALTER TABLE t ADD SYSTEM VERSIONING");
    connection.setAutoCommit(false);
    LargeObjectManager objects = connection.unwrap(PGConnection.class).getLargeObjectAPI();
    long oid = objects.createLO();
    Sql.run(connection, "INSERT INTO t VALUES (1, " + oid + ")");

    try (LargeObject object = objects.open(oid, LargeObjectManager.WRITE, true)) {
      object.write(new byte[] {7});
    }

    assertThat(Sql.rows(database.direct(), "SELECT id, lo_get(content) FROM t_snapshot"))
        .containsExactly("1|\\x07");
  }
}
