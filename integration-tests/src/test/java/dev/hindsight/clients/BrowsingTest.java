package dev.hindsight.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.Transcript;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a BI tool asks when it syncs a database. */
@Tag("slow")
class BrowsingTest {
  @AutoClose private final TestDatabase database = new TestDatabase();

  @ParameterizedTest
  @EnumSource(FrontEnd.class)
  void aTrackedTableIsListedAsItWasBefore(FrontEnd frontEnd) throws Exception {
    Connection connection = database.connect(frontEnd);
    Sql.run(
        connection, "CREATE TABLE t (id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 10)");
    List<String> before = browse(connection);
    Sql.run(connection, "ALTER TABLE t ADD SYSTEM VERSIONING");

    assertThat(browse(connection))
        .isEqualTo(before)
        .anyMatch(line -> line.contains("|public|t|TABLE|"))
        .anyMatch(line -> line.contains("|public|t|v|"))
        .endsWith("1|10");
  }

  private static List<String> browse(Connection connection) throws Exception {
    DatabaseMetaData metadata = connection.getMetaData();
    Transcript seen = new Transcript();
    seen.add(() -> metadata.getTables(null, "public", "t", new String[] {"TABLE"}));
    seen.add(() -> metadata.getColumns(null, "public", "t", "%"));
    seen.add(() -> metadata.getIndexInfo(null, "public", "t", false, true));
    seen.add(() -> connection.createStatement().executeQuery("SELECT * FROM t"));
    return seen.lines();
  }
}
