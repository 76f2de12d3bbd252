package dev.hindsight.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Hibernate, with HikariCP in front as an application would have it. */
@Tag("slow")
class HibernateTest {
  private static final Instant OPENED = Instant.parse("2026-03-01T09:00:00.000001Z");

  @AutoClose private final TestDatabase database = new TestDatabase();

  @Entity(name = "account")
  static class Account {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    @Version int version;
    BigDecimal balance = new BigDecimal("10.00");
    Instant opened = OPENED;
    UUID reference = new UUID(1, 2);
    String[] tags = {"a", "b"};
  }

  @ParameterizedTest
  @EnumSource(
      value = FrontEnd.class,
      names = {"IN_PROCESS", "THIN"})
  void identityKeysBatchingAndOptimisticLocking(FrontEnd frontEnd) throws Exception {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(frontEnd.url(database.name()));
      pool.setUsername("postgres");
      pool.setMaximumPoolSize(2);
      Configuration configuration =
          new Configuration()
              .addAnnotatedClass(Account.class)
              .setProperty("hibernate.hbm2ddl.auto", "update")
              .setProperty("hibernate.jdbc.batch_size", "10");
      configuration.getProperties().put("jakarta.persistence.nonJtaDataSource", pool);
      try (SessionFactory factory = configuration.buildSessionFactory()) {
        factory.inTransaction(
            session ->
                session.doWork(
                    connection ->
                        Sql.run(connection, "ALTER TABLE account ADD SYSTEM VERSIONING")));
        List<Account> accounts = Stream.generate(Account::new).limit(3).toList();
        factory.inTransaction(session -> accounts.forEach(session::persist));
        assertThat(accounts).extracting(account -> account.id).containsExactly(1L, 2L, 3L);
        Instant before =
            factory.fromSession(
                session ->
                    session
                        .createNativeQuery("SELECT clock_timestamp()", Instant.class)
                        .getSingleResult());

        factory.inTransaction(
            session ->
                session
                    .createQuery("FROM account", Account.class)
                    .list()
                    .forEach(account -> account.balance = BigDecimal.ONE));
        assertThatThrownBy(
                () ->
                    factory.inTransaction(
                        session -> {
                          session.find(Account.class, 1L).balance = BigDecimal.ZERO;
                          factory.inTransaction(
                              rival ->
                                  rival.find(Account.class, 1L).balance = BigDecimal.valueOf(2));
                          session.flush();
                        }))
            .isInstanceOf(OptimisticLockException.class);

        Account past =
            factory.fromSession(
                session ->
                    session
                        .createNativeQuery(
                            "SELECT * FROM account FOR SYSTEM_TIME AS OF :at WHERE id = 1",
                            Account.class)
                        .setParameter("at", before)
                        .getSingleResult());
        assertThat(past).usingRecursiveComparison().isEqualTo(accounts.get(0));
        factory.getSchemaManager().validateMappedObjects();
      }
    }
    assertThat(
            Sql.rows(
                database.direct(),
                "SELECT id, version, balance FROM account_snapshot ORDER BY 1, 2"))
        .containsExactly(
            "1|0|10.00", "1|1|1.00", "1|2|2.00", "2|0|10.00", "2|1|1.00", "3|0|10.00", "3|1|1.00");
  }
}
