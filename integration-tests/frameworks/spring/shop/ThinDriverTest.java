package shop;

import org.springframework.test.context.TestPropertySource;

/** The same through the thin driver, where Flyway has a URL of its own. */
@TestPropertySource(
    properties = {
      "spring.datasource.url=${THIN_URL}/thin",
      "spring.flyway.url=${THIN_URL}/thin",
      "spring.flyway.user=${PGUSER}",
      "spring.flyway.password=${PGPASSWORD}"
    })
class ThinDriverTest extends PageTest {}
