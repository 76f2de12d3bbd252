package shop;

import static org.assertj.core.api.Assertions.assertThat;

import liquibase.exception.LiquibaseException;
import liquibase.integration.spring.SpringLiquibase;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.liquibase.autoconfigure.LiquibaseAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootTest(
    classes = LiquibaseAutoConfiguration.class,
    properties = {
      "spring.liquibase.enabled=true",
      "spring.liquibase.url=jdbc:hindsight:postgresql://127.0.0.1:${PGPORT}/liquibase",
      "spring.liquibase.user=${PGUSER}",
      "spring.liquibase.password=${PGPASSWORD}",
      "spring.liquibase.change-log=classpath:db/changelog.sql"
    })
class LiquibaseTest {
  @Test
  void dropAllKeepsTheHistoryForTheNextTables(@Autowired SpringLiquibase liquibase)
      throws LiquibaseException {
    JdbcTemplate jdbc = new JdbcTemplate(liquibase.getDataSource());
    jdbc.update("UPDATE plan SET price = 20");

    liquibase.setDropFirst(true);
    liquibase.afterPropertiesSet();

    assertThat(
            jdbc.queryForList(
                "SELECT price FROM plan FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from",
                Integer.class))
        .containsExactly(10, 20, 10);
  }
}
