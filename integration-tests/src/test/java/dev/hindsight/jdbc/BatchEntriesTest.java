package dev.hindsight.jdbc;

import static dev.hindsight.testing.Expect.assertState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Whether pgjdbc takes an entry of several statements depends on its release and its mode. */
class BatchEntriesTest {
  @AutoClose private final TestDatabase database = new TestDatabase();

  @Test
  void noStatementOfAnEntryIsDroppedOrGoesUnrecorded() throws SQLException {
    Connection owner = database.connect();
    Sql.run(
        owner,
        "CREATE TABLE t (id int PRIMARY KEY)",
        "CREATE TABLE loose (id int)",
        "ALTER TABLE t ADD SYSTEM VERSIONING");
    for (FrontEnd frontEnd : List.of(FrontEnd.IN_PROCESS, FrontEnd.THIN)) {
      for (String mode : List.of("extended", "simple")) {
        Statement batch = database.connect(frontEnd, "preferQueryMode=" + mode).createStatement();
        for (String entry :
            List.of(
                "INSERT INTO t VALUES (1); INSERT INTO loose VALUES (1)",
                "INSERT INTO loose VALUES (1); INSERT INTO t VALUES (1)")) {
          assertState(
              "0A000",
              () -> {
                batch.addBatch(entry);
                batch.executeBatch();
              });
        }
        batch.addBatch("DELETE FROM t;");
        assertThat(batch.executeBatch()).containsExactly(0);
      }
    }
    assertThat(Sql.rows(owner, "TABLE t UNION ALL TABLE loose")).isEmpty();
  }
}
