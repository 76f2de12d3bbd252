package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Tracking survives pg_dump and pg_restore, which the embedded PostgreSQL comes without. */
@EnabledIfSystemProperty(
    named = "postgres.bin",
    matches = ".+",
    disabledReason = "-Dpostgres.bin must name a folder with pg_dump and pg_restore")
class DumpTest {
  @AutoClose private final TestDatabase original = new TestDatabase();
  @AutoClose private final TestDatabase restored = new TestDatabase();
  @TempDir private Path folder;

  @BeforeAll
  static void createRoles() throws SQLException {
    try (TestDatabase database = new TestDatabase()) {
      Sql.run(database.direct(), "CREATE ROLE dump_owner LOGIN", "CREATE ROLE dump_writer LOGIN");
    }
  }

  @Test
  void theRestoredDatabaseRecordsAndMigratesWithNoFurtherStep() throws Exception {
    dumpAndRestore();
    Sql.run(restored.connect("user=dump_writer"), "UPDATE t SET v = 12");
    // The dump closed the gap of the dropped column, so the columns have other numbers.
    Connection owner = restored.connect("user=dump_owner");
    Sql.run(owner, "ALTER TABLE t RENAME v TO amount", "UPDATE t SET amount = 13");

    assertThat(Sql.rows(owner, "SELECT * FROM t FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from"))
        .containsExactly("1|10", "1|11", "1|12", "1|13");
    assertThat(Sql.rows(owner, "SHOW SYSTEM VERSIONING"))
        .isEqualTo(Sql.rows(original.connect(), "SHOW SYSTEM VERSIONING"));
    Invariants.check(restored.direct());
  }

  @Test
  void aRestoreWithoutOwnersAndGrantsRecordsForWhoeverIsGivenTheTable() throws Exception {
    dumpAndRestore("--no-owner", "--no-acl");
    Connection administrator = restored.connect();
    Sql.run(administrator, "UPDATE t SET v = 12", "GRANT SELECT, UPDATE ON t TO dump_writer");
    Connection writer = restored.connect("user=dump_writer");
    Sql.run(writer, "UPDATE t SET v = 13");

    assertThat(Sql.rows(writer, "SELECT v FROM t FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from"))
        .containsExactly("10", "11", "12", "13");
    Invariants.check(restored.direct());
  }

  private void dumpAndRestore(String... options) throws Exception {
    Sql.run(
        original.direct(),
        "GRANT CREATE ON DATABASE " + original.name() + " TO dump_owner",
        "GRANT CREATE ON SCHEMA public TO dump_owner");
    Sql.run(
        original.connect("user=dump_owner"),
        "CREATE TABLE t (dropped int, id int PRIMARY KEY, v int)",
        "CREATE TABLE gone (id int PRIMARY KEY)",
        "INSERT INTO t VALUES (0, 1, 10)",
        "GRANT SELECT, UPDATE ON t TO dump_writer",
        "ALTER TABLE t ADD SYSTEM VERSIONING",
        "ALTER TABLE gone ADD SYSTEM VERSIONING",
        "ALTER TABLE t DROP dropped",
        "DROP TABLE gone",
        "UPDATE t SET v = 11");
    String dump = folder.resolve("dump").toString();
    run("pg_dump", original, List.of("--format=custom", "--file=" + dump));
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.add(dump);
    run("pg_restore", restored, arguments);
  }

  private static void run(String program, TestDatabase database, List<String> arguments)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("postgres.bin"), program).toString());
    command.add(
        "--dbname=postgresql://postgres@127.0.0.1:" + Postgres.port() + "/" + database.name());
    command.addAll(arguments);
    Program.Result result = Program.run(command);
    assertThat(result.code()).as(result.err()).isZero();
  }
}
