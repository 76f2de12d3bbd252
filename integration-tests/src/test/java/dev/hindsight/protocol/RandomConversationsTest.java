package dev.hindsight.protocol;

import static dev.hindsight.protocol.RawConnection.FLUSH;
import static dev.hindsight.protocol.RawConnection.SYNC;
import static dev.hindsight.protocol.RawConnection.bind;
import static dev.hindsight.protocol.RawConnection.describe;
import static dev.hindsight.protocol.RawConnection.execute;
import static dev.hindsight.protocol.RawConnection.free;
import static dev.hindsight.protocol.RawConnection.parse;
import static dev.hindsight.protocol.RawConnection.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Seeded messages in any order, sensible or not, with PostgreSQL as the oracle. {@code
 * -Dconversations=350} makes it long.
 */
@Tag("slow")
class RandomConversationsTest {
  private static final List<String> STATEMENTS =
      List.of(
          "SELECT id, v FROM t ORDER BY id",
          "SELECT 1 / (# - 1)",
          "SELECT nope FROM t",
          "SELECT touch(#)",
          "INSERT INTO t VALUES (#, 'new')",
          "INSERT INTO t VALUES (#, 'x'), (1#, 'y') ON CONFLICT DO NOTHING RETURNING id, v",
          "UPDATE t SET v = 'v#' WHERE id = #",
          "UPDATE t SET v = 'w#' WHERE id = # RETURNING *",
          "UPDATE t SET id = id + 3 WHERE id = #",
          "DELETE FROM t WHERE id = #",
          "INSERT INTO loose VALUES (#, #) ON CONFLICT DO NOTHING",
          "DELETE FROM loose",
          "BEGIN",
          "BEGIN",
          "COMMIT",
          "COMMIT",
          "COMMIT AND CHAIN",
          "ROLLBACK",
          "SAVEPOINT s",
          "ROLLBACK TO s",
          "RELEASE s",
          "SET work_mem = '#MB'",
          "DEALLOCATE ALL",
          "DEALLOCATE a",
          "COPY (SELECT * FROM t ORDER BY id) TO STDOUT",
          "");

  private static final List<String> NAMES = List.of("", "", "", "a", "b");

  /** PostgreSQL hides a suspended write from the next statement, until one more has completed. */
  private static final String TICK =
      free('S', "t") + parse("t", "SELECT") + bind("t", "t") + execute("t", 0) + free('P', "t");

  private Random random;

  @Test
  void areAnsweredAsPostgresAnswersThemAndLeaveASoundHistory() throws Exception {
    int first = Integer.getInteger("seed", 0);
    try (Twins twins = new Twins()) {
      for (int seed = first; seed < first + Integer.getInteger("conversations", 100); seed++) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        List<String> messages = new ArrayList<>();
        for (int i = 0; i < 25; i++) {
          messages.add(next());
        }
        twins.reset();
        try {
          twins.sameInTheEnd(messages.toArray(String[]::new));
        } catch (AssertionError e) {
          String shown = String.join("\n", messages).replaceAll("[\\x00-\\x09\\x0b-\\x1f]+", "~");
          throw new AssertionError("-Dseed=" + seed + " " + e.getMessage() + "\n" + shown, e);
        }
      }
    }
  }

  private String next() {
    String statement = pick(NAMES);
    String portal = pick(NAMES);
    String parsed = free('S', statement) + parse(statement, sql());
    String bound = bind(portal, statement, random.nextBoolean() ? List.of() : List.of(1));
    return switch (random.nextInt(22)) {
      case 0, 1, 2, 3 -> SYNC;
      // What a Query does to an unfinished pipeline depends on PostgreSQL's release.
      case 4, 5 -> SYNC + query(sql());
      case 6 -> SYNC + query(sql() + ";" + sql() + "; " + sql());
      case 7, 8, 9, 10 -> RawConnection.run(sql());
      case 11, 12 -> RawConnection.run(sql()) + SYNC;
      case 13 -> parsed + describe('S', statement);
      case 14 -> parse(statement, sql());
      case 15 -> parsed + bound + execute(portal, 1) + TICK;
      case 16 -> parsed + bound + describe('P', portal) + FLUSH + execute(portal, 1) + TICK;
      case 17 -> bound + execute(portal, 0);
      case 18 -> parsed + bound;
      case 19 -> execute(portal, random.nextInt(2)) + TICK;
      case 20 -> free(random.nextBoolean() ? 'S' : 'P', portal);
      default -> FLUSH;
    };
  }

  private String sql() {
    return pick(STATEMENTS).replace("#", String.valueOf(1 + random.nextInt(5)));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
