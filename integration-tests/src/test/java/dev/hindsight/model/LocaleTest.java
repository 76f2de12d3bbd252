package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.testing.Program;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With one byte for each character, PostgreSQL folds names by the database's locale. */
@Tag("slow")
class LocaleTest {
  @Test
  void aWriteInCapitalsIsRecorded(@TempDir Path folder) throws Exception {
    assumeTrue(Files.exists(Path.of("/usr/share/i18n/locales/de_DE")), "needs glibc's locales");
    Program.Result compiled =
        Program.run(List.of("localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder + "/de_DE"));
    assertThat(compiled.code()).as(compiled.err()).isZero();

    try (Cluster cluster =
            new Cluster(folder.resolve("data"), Map.of("LOCPATH", folder.toString()));
        Connection direct = cluster.direct();
        TestServer server = new TestServer("postgresql://127.0.0.1:" + cluster.port(), List.of())) {
      Sql.run(direct, "CREATE DATABASE german TEMPLATE template0 ENCODING LATIN1 LC_CTYPE 'de_DE'");
      String inProcess = "jdbc:hindsight:postgresql://127.0.0.1:" + cluster.port() + "/german";
      try (Connection owner = DriverManager.getConnection(inProcess, "postgres", "")) {
        Sql.run(
            owner,
            "CREATE TABLE aufträge (schlüssel int PRIMARY KEY); INSERT INTO aufträge VALUES (0)",
            "CREATE FUNCTION ändere() RETURNS void LANGUAGE sql AS 'UPDATE aufträge SET schlüssel = schlüssel + 1'",
            "CREATE FUNCTION outside() RETURNS void LANGUAGE sql AS 'SELECT ÄNDERE()'",
            "ALTER TABLE AUFTRÄGE ADD SYSTEM VERSIONING");
      }
      int key = 0;
      for (String url :
          List.of(
              inProcess,
              server.pgUrl("german"),
              server.pgUrl("german") + "?preferQueryMode=simple")) {
        try (Connection client = DriverManager.getConnection(url, "postgres", "")) {
          for (String write :
              List.of(
                  "UPDATE AUFTRÄGE SET SCHLÜSSEL = SCHLÜSSEL + 1",
                  "SELECT ÄNDERE()",
                  "SELECT outside()")) {
            Sql.run(client, write);
            assertThat(
                    Sql.rows(
                        client,
                        "SELECT schlüssel FROM aufträge_snapshot WHERE dbt_valid_to IS NULL"))
                .as("%s through %s", write, url)
                .containsExactly(String.valueOf(++key));
          }
        }
      }
    }
  }
}
