package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.model.ModelClient.Role;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random transactions through every way in at once, held against the model. {@code
 * -Dmodel.rounds=100} makes it long, and {@code -Dmodel.seed} gives the first round's seed.
 */
class ModelTest {
  private static final int STEPS = Integer.getInteger("model.steps", 40);

  static LongStream seeds() {
    long first = Long.getLong("model.seed", 1);
    return LongStream.range(first, first + Integer.getInteger("model.rounds", 1));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void theHistoryIsWhatCommittedAtEveryInstant(long seed) throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Connection direct = database.direct();
      Table.createAll(direct, database.connect());
      FrontEnd[] ways = FrontEnd.values();
      Journal journal = new Journal();
      try (Workload workload = new Workload(seed, journal)) {
        for (FrontEnd way : ways) {
          workload.start(Role.WRITER, way.url(database.name()));
        }
        workload.start(Role.MIGRATOR, ways[Math.floorMod(seed, ways.length)].url(database.name()));
        workload.start(
            Role.OBSERVER, ways[Math.floorMod(seed + 1, ways.length)].url(database.name()));
        workload.advance(STEPS);
      }
      List<Connection> readers = new ArrayList<>();
      for (FrontEnd way : ways) {
        readers.add(database.connect(way));
      }
      HistoryAudit audit =
          HistoryAudit.ofVersions(direct)
              .checkReceipts(journal)
              .checkClock()
              .checkOrder()
              .checkTimeTravel(readers)
              .checkAnswers(journal)
              .checkErrors(journal);
      assertThat(audit.transactions()).isGreaterThan(STEPS);
      assertThat(journal.answers()).isNotEmpty();
    }
  }
}
