package dev.hindsight.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.Tools;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** A subscriber to all tables, whose schema came from a dump. */
@EnabledIfSystemProperty(
    named = "postgres.bin",
    matches = ".+",
    disabledReason = "It needs pg_dump")
@Isolated("Each table's copy waits for the open transactions of every database")
class ReplicationTest {
  private static final List<String> TABLES = List.of("documents", "shapes", "days", "plain");

  @AutoClose private final TestDatabase publisher = new TestDatabase();
  @AutoClose private final TestDatabase subscriber = new TestDatabase();

  @Test
  void historiesReplicateWhateverTheirColumnsTypes(@TempDir Path folder) throws Exception {
    Connection source = publisher.connect();
    Sql.run(
        source,
        "CREATE TYPE labelled AS (label text, body json)",
        "CREATE TABLE documents (id int PRIMARY KEY, v int, body json, bodies json[], nested labelled)",
        "CREATE TABLE shapes (a text, b text, v int, PRIMARY KEY (a, b))",
        "CREATE TABLE days (id int PRIMARY KEY, v int, day date, page xml)",
        "CREATE TABLE plain (id int PRIMARY KEY, v int, data jsonb)",
        "INSERT INTO documents VALUES (1, 1, '{}', ARRAY['[]'::json], ('x', '1'))",
        "ALTER TABLE documents ADD SYSTEM VERSIONING",
        "ALTER TABLE shapes ADD SYSTEM VERSIONING",
        "ALTER TABLE shapes ADD spot point DEFAULT '(1,2)', ADD frame box DEFAULT '(1,1),(2,2)'",
        "ALTER TABLE days ADD SYSTEM VERSIONING WITH (updated_at = 'day')",
        "ALTER TABLE plain ADD SYSTEM VERSIONING");
    String dump = folder.resolve("schema").toString();
    Tools.run(
        "pg_dump",
        Postgres.port(),
        "postgres",
        publisher,
        List.of("--schema-only", "--file=" + dump));
    Tools.run(
        "psql",
        Postgres.port(),
        "postgres",
        subscriber,
        List.of("-X", "--set=ON_ERROR_STOP=1", "--file=" + dump));
    Connection copy = subscriber.direct();
    Sql.run(source, "CREATE PUBLICATION everything FOR ALL TABLES");
    // In one cluster, the subscription would wait for itself to make its slot.
    Sql.run(
        publisher.direct(),
        "SELECT pg_create_logical_replication_slot('%s', 'pgoutput')".formatted(publisher.name()));
    Sql.run(
        copy,
        "CREATE SUBSCRIPTION everything CONNECTION 'host=127.0.0.1 port=%s user=postgres dbname=%2$s' PUBLICATION everything WITH (create_slot = false, slot_name = %2$s)"
            .formatted(Postgres.port(), publisher.name()));
    try {
      Await.until(
          "the tables are copied",
          () ->
              Sql.value(copy, "SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel")
                  .equals("t"));
      Connection reader = subscriber.connect();
      assertThat(Sql.rows(reader, "SELECT v FROM documents FOR SYSTEM_TIME ALL"))
          .containsExactly("1");

      // Two keys with one id, and versions of one day, have nothing of dbt's to tell them apart.
      Sql.run(
          source,
          "INSERT INTO shapes VALUES ('a|b', 'c', 1), ('a', 'b|c', 1)",
          "INSERT INTO days VALUES (1, 1, current_date, NULL)",
          "INSERT INTO plain VALUES (1, 1, '{}')");
      for (String table : TABLES) {
        Sql.run(source, "UPDATE " + table + " SET v = 2", "UPDATE " + table + " SET v = 3");
      }
      Sql.run(
          source,
          "ALTER TABLE plain SET SYSTEM VERSIONING (retention = '1 day')",
          "DELETE HISTORY FROM documents BEFORE SYSTEM_TIME now()",
          "DELETE FROM plain");
      Await.until(
          "the last change arrives",
          () ->
              Sql.value(copy, "SELECT count(*) FROM plain_snapshot WHERE dbt_valid_to IS NOT NULL")
                  .equals("3"));

      for (String table : TABLES) {
        String versions = "SELECT h::text FROM " + table + "_snapshot h ORDER BY 1";
        assertThat(Sql.rows(copy, versions)).isNotEmpty().isEqualTo(Sql.rows(source, versions));
      }
      assertThat(Sql.rows(reader, "SELECT v FROM plain FOR SYSTEM_TIME ALL ORDER BY v"))
          .containsExactly("1", "2", "3");
    } finally {
      Sql.run(copy, "DROP SUBSCRIPTION everything");
    }
  }
}
