package dev.hindsight.grammar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.testing.TestDatabase;
import java.sql.SQLException;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Seeded random SQL, held against PostgreSQL. {@code -Dgrammar.cases} makes it longer. */
@Tag("slow")
class GrammarPropertiesTest {
  private static final int CASES = Integer.getInteger("grammar.cases", 2_000);

  private static TestDatabase database;
  private static Agreement agreement;

  private final RandomSql sql = new RandomSql(new Random(Long.getLong("grammar.seed", 1))::nextInt);

  @BeforeAll
  static void createOracle() throws SQLException {
    database = new TestDatabase();
    agreement = new Agreement(new Oracle(database.direct()));
  }

  @AfterAll
  static void dropDatabase() throws SQLException {
    database.close();
  }

  @Test
  void everyTokenEndsWherePostgresEndsIt() throws SQLException {
    int compared = 0;
    for (int i = 0; i < CASES; i++) {
      compared += agreement.checkTokens(sql.characters());
    }
    assertThat(compared).isGreaterThan(CASES);
  }

  @Test
  void theOutlineHasTheTablesThatPostgresLocks() throws SQLException {
    int compared = 0;
    for (int i = 0; i < CASES; i++) {
      compared += agreement.checkOutline(sql.statements());
    }
    assertThat(compared).isGreaterThan(CASES / 4);
  }

  @Test
  void aDamagedStatementIsOutlinedOrRefused() {
    for (int i = 0; i < CASES * 5; i++) {
      Agreement.checkWellFormed(sql.damaged(), Dialect.POSTGRES);
    }
  }
}
