package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.model.Model.Transaction;
import dev.hindsight.model.ModelClient.Role;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The audit that the model test and the fault tests rely on fails when the history is wrong. */
class BrokenRecordingTest {
  private static TestDatabase database;
  private static Connection direct;
  private static List<Transaction> model;

  @BeforeAll
  static void recordSoundly() throws Exception {
    database = new TestDatabase();
    direct = database.direct();
    Connection writer = database.connect();
    Table.createAll(direct, writer);
    Sql.run(
        writer,
        "INSERT INTO account (id, v) VALUES (1, 10), (2, 20)",
        "UPDATE account SET v = 11 WHERE id = 1",
        "INSERT INTO entry (id, account) VALUES (1, 1)",
        "DELETE FROM account WHERE id = 1");
    model = Model.replay(CommitLog.read(direct));
    HistoryAudit sound = HistoryAudit.ofVersions(model, direct).checkClock().checkOrder();
    assertThat(sound.checkTimeTravel(List.of(writer)).transactions()).isEqualTo(4);
  }

  @AfterAll
  static void dropDatabase() throws SQLException {
    database.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          Wrong or missing version | DELETE FROM account_snapshot WHERE v = 10
          Wrong or missing version | UPDATE account_snapshot SET v = 12 WHERE v = 11
          Wrong or missing version | UPDATE entry_snapshot SET dbt_valid_to = NULL
          never committed          | UPDATE account_snapshot SET dbt_valid_to = now() WHERE id = 2
          never committed          | INSERT INTO slot_snapshot (id, dbt_scd_id, dbt_valid_from) VALUES (1, '', now())
          Malformed versions       | UPDATE account_snapshot SET dbt_valid_to = now() WHERE v = 10
          Two instants             | UPDATE entry_snapshot SET dbt_valid_to = dbt_valid_to - interval '1 microsecond'
          The instant of           | UPDATE entry_snapshot SET dbt_valid_from = dbt_valid_from - interval '1 hour'
          """)
  void aHistoryThatWasTamperedWithFails(String complaint, String tampering) throws SQLException {
    Sql.run(direct, "BEGIN", tampering);
    try {
      assertThatThrownBy(() -> HistoryAudit.ofVersions(model, direct).checkClock())
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining(complaint);
    } finally {
      Sql.run(direct, "ROLLBACK");
    }
  }

  @Test
  void aChildFromBeforeItsParentFails() throws SQLException {
    Sql.run(
        direct,
        "BEGIN",
        "UPDATE entry_snapshot SET dbt_valid_from = dbt_valid_from - interval '1 hour'");
    try {
      assertThatThrownBy(() -> HistoryAudit.ofVersions(model, direct).checkOrder())
          .hasMessageContaining("has no parent");
    } finally {
      Sql.run(direct, "ROLLBACK");
    }
  }

  @Test
  void timeTravelThatGivesOtherRowsFails() throws SQLException {
    HistoryAudit audit = HistoryAudit.ofVersions(model, direct);
    try (Connection reader = database.connect()) {
      Sql.run(reader, "BEGIN", "DELETE FROM entry_snapshot");
      assertThatThrownBy(() -> audit.checkTimeTravel(List.of(reader)))
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("AS OF");
    }
  }

  @Test
  void aLostCommitAndAChangedAnswerFail() throws SQLException {
    HistoryAudit audit = HistoryAudit.ofVersions(model, direct);
    Journal journal = new Journal();
    journal.acknowledged().add("1");
    journal.answers().add(new Journal.Answer(model.get(0).committed(), List.of()));
    assertThatThrownBy(() -> audit.checkReceipts(journal)).hasMessageContaining("but lost");
    assertThatThrownBy(() -> audit.checkAnswers(journal)).hasMessageContaining("The answer given");
  }

  /** The next write of the key repairs its open version, so only the model can tell. */
  @Tag("slow")
  @Test
  void theWorkloadFailsOnARecorderThatDropsSomeVersions() throws Exception {
    try (TestDatabase broken = new TestDatabase()) {
      Connection saboteur = broken.direct();
      Table.createAll(saboteur, broken.connect());
      Sql.run(
          saboteur,
          "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
          "CREATE TRIGGER lose BEFORE INSERT ON account_snapshot FOR EACH ROW WHEN (NEW.v = 1)"
              + " EXECUTE FUNCTION lose()");
      try (Workload workload = new Workload(0, new Journal())) {
        workload.start(Role.WRITER, FrontEnd.IN_PROCESS.url(broken.name()));
        workload.advance(80);
      }
      assertThatThrownBy(() -> HistoryAudit.ofVersions(saboteur))
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("Wrong or missing version: RowKey[table=account");
    }
  }
}
