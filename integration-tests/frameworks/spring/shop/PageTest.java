package shop;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.support.TransactionTemplate;

/** Every test makes plan 1, so each would see the versions of the one before if they were left. */
@SpringBootTest
class PageTest extends HistoryTestCase {
  @Autowired private EntityManager entities;
  @Autowired private TransactionTemplate transactions;
  @Autowired private JdbcTemplate jdbc;
  @Autowired private Flyway flyway;
  @Autowired private Past past;
  @Autowired private PlanVersions versions;

  @BeforeEach
  void subscribe() {
    inTransaction(() -> entities.persist(new Subscription()));
  }

  @Test
  void eachRequestHasItsOwnActor() {
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken("o'hara", ""));
    inTransaction(() -> plan().price = 11);
    SecurityContextHolder.clearContext();
    jdbc.update("UPDATE plan SET price = 12");
    inTransaction(() -> plan().price = 13);

    assertThat(history())
        .containsExactly("basic 10 null", "basic 11 o'hara", "basic 12 null", "basic 13 null");
  }

  @Test
  void anEditAfterReadingThePastKeepsThePresent() {
    Instant then = versions.of(1).get(0).since().toInstant();
    inTransaction(() -> plan().price = 20);
    inTransaction(
        () -> {
          int price = past.asOf(then, em -> em.find(Subscription.class, 1L).getPlan().getPrice());
          assertThat(price).isEqualTo(10);
          plan().name = "plus";
        });

    assertThat(history()).containsExactly("basic 10 null", "basic 20 null", "plus 20 null");
  }

  @Test
  void flywayCleansAndMigratesAgain() {
    flyway.clean();
    assertThat(flyway.migrate().migrationsExecuted).isEqualTo(3);
    assertThat(history()).isEmpty();

    subscribe();
    assertThat(history()).containsExactly("basic 10 null");
  }

  private Plan plan() {
    return entities.find(Plan.class, 1L);
  }

  private void inTransaction(Runnable work) {
    transactions.executeWithoutResult(status -> work.run());
  }

  private List<String> history() {
    return versions.of(1).stream()
        .map(version -> version.name() + " " + version.price() + " " + version.actor())
        .toList();
  }
}
