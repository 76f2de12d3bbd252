package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.model.ModelClient.Role;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random transactions through every front end at once, held against the model. For the long test,
 * {@code -Dmodel.seed} gives the first seed, {@code -Dmodel.rounds} the number of seeds, and {@code
 * -Dmodel.steps} each client's transactions.
 */
class ModelTest {
  /**
   * A seed picks the capture modes and the migrator's front end, so four rounds have all of each.
   */
  static LongStream seeds() {
    long first = Long.getLong("model.seed", 1);
    return LongStream.range(first, first + Integer.getInteger("model.rounds", 4));
  }

  @Test
  void theHistoryOfAShortRunIsWhatCommittedAtEveryInstant() {
    check(0, 10);
  }

  @Tag("slow")
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void theHistoryIsWhatCommittedAtEveryInstant(long seed) {
    check(seed, Integer.getInteger("model.steps", 30));
  }

  private static void check(long seed, int steps) {
    try {
      runAndAudit(seed, steps);
    } catch (Exception | AssertionError e) {
      throw new AssertionError(
          "-Dmodel.seed=%1$d -Dmodel.rounds=1 -Dmodel.steps=%2$d fails (target/model/seed-%1$d.log has what was sent): %3$s"
              .formatted(seed, steps, e),
          e);
    }
  }

  private static void runAndAudit(long seed, int steps) throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Connection direct = database.direct();
      Capture capture = List.of(Capture.values()).get(Math.floorMod(seed, Capture.values().length));
      Table.createAll(direct, database.connect(), capture);
      FrontEnd[] frontEnds = FrontEnd.values();
      Journal journal = new Journal();
      try (Workload workload = new Workload(seed, journal).with(capture)) {
        for (int i = 0; capture == Capture.TRIGGER && i < 2; i++) {
          workload.start(Role.WRITER, direct.getMetaData().getURL());
        }
        for (FrontEnd frontEnd : frontEnds) {
          workload.start(Role.WRITER, frontEnd.url(database.name()));
        }
        workload.start(
            Role.MIGRATOR, frontEnds[Math.floorMod(seed, frontEnds.length)].url(database.name()));
        workload.start(
            Role.OBSERVER,
            frontEnds[Math.floorMod(seed + 1, frontEnds.length)].url(database.name()));
        workload.advance(steps);
      }
      List<Connection> readers = new ArrayList<>();
      for (FrontEnd frontEnd : frontEnds) {
        readers.add(database.connect(frontEnd));
      }
      HistoryAudit audit =
          HistoryAudit.ofVersions(direct)
              .checkReceipts(journal)
              .checkClock()
              .checkOrder()
              .checkTimeTravel(readers)
              .checkAnswers(journal)
              .checkErrors(journal);
      assertThat(audit.transactions()).isGreaterThan(steps);
      assertThat(journal.answers()).isNotEmpty();
    }
  }
}
