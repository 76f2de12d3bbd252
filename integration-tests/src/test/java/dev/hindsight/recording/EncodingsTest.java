package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A name means what it means to the database, whatever its encoding. */
@Tag("slow")
class EncodingsTest {
  @Test
  void theLocaleCFoldsOnlyAscii() throws SQLException {
    try (TestDatabase database = new TestDatabase("TEMPLATE template0 ENCODING LATIN1")) {
      Sql.run(
          database.connect(),
          "CREATE TABLE ä (id int); CREATE TABLE Ä (id int PRIMARY KEY); INSERT INTO Ä VALUES (0)",
          "ALTER TABLE Ä ADD SYSTEM VERSIONING");
      assertEachIsRecorded(
          database,
          "SELECT id FROM Ä_snapshot WHERE dbt_valid_to IS NULL",
          "UPDATE Ä SET id = id + 1");
    }
  }

  @ParameterizedTest
  @CsvSource({"WIN1251, я, 63", "EUC_JP, 表, 31"})
  void aNameIsCutByTheBytesOfTheDatabase(String encoding, String letter, int longest)
      throws SQLException {
    String name = letter.repeat(longest);
    try (TestDatabase database = new TestDatabase("TEMPLATE template0 ENCODING " + encoding)) {
      Sql.run(
          database.connect(),
          "CREATE TABLE %1$s (id int PRIMARY KEY); INSERT INTO %1$s VALUES (0)".formatted(name),
          "ALTER TABLE " + name + " ADD SYSTEM VERSIONING WITH (history_table = 'past')");
      assertEachIsRecorded(
          database,
          "SELECT id FROM past WHERE dbt_valid_to IS NULL",
          "UPDATE " + name + " SET id = id + 1",
          "UPDATE " + name + letter + " SET id = id + 1");
    }
  }

  /** Each write must add one to the key of the only row. */
  private static void assertEachIsRecorded(
      TestDatabase database, String openVersions, String... writes) throws SQLException {
    Connection direct = database.direct();
    int key = 0;
    for (FrontEnd frontEnd : FrontEnd.values()) {
      Connection connection = database.connect(frontEnd);
      for (String write : writes) {
        Sql.run(connection, write);
        assertThat(Sql.rows(direct, openVersions))
            .as("%s through %s", write, frontEnd)
            .containsExactly(String.valueOf(++key));
      }
    }
  }
}
