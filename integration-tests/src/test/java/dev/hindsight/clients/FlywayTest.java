package dev.hindsight.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FlywayTest {
  @AutoClose private final TestDatabase database = new TestDatabase();

  @ParameterizedTest
  @EnumSource(
      value = FrontEnd.class,
      names = {"IN_PROCESS", "THIN"})
  void aMigrationAddsSystemVersioningAndLaterOnesAreRecorded(
      FrontEnd frontEnd, @TempDir Path folder) throws Exception {
    Files.writeString(
        folder.resolve("V1__table.sql"),
        "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 10);");
    Files.writeString(folder.resolve("V2__history.sql"), "ALTER TABLE t ADD SYSTEM VERSIONING;");
    Files.writeString(folder.resolve("V3__change.sql"), "UPDATE t SET v = 11;");
    Files.writeString(
        folder.resolve("V4__rename.sql"),
        "ALTER TABLE t RENAME v TO amount; UPDATE t SET amount = 12;");
    Flyway flyway =
        Flyway.configure()
            .dataSource(frontEnd.url(database.name()), "postgres", "")
            .locations("filesystem:" + folder)
            .load();
    assertThat(flyway.migrate().migrationsExecuted).isEqualTo(4);
    assertThat(flyway.migrate().migrationsExecuted).isZero();
    assertThat(
            Sql.rows(
                database.connect(frontEnd), "SELECT amount FROM t FOR SYSTEM_TIME ALL ORDER BY 1"))
        .containsExactly("10", "11", "12");
  }
}
