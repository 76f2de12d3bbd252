package dev.hindsight.internal.pgwire.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.lexer.Dialect;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecentQueriesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT a FROM t WHERE id = 1;   | SELECT a FROM t WHERE id = 907;       | true
          SELECT f(1, 22) LIMIT 3         | SELECT f(44, 5) LIMIT 60              | true
          SELECT a FROM t1 WHERE id = 1   | SELECT a FROM t2 WHERE id = 1         | false
          SELECT f1(1)                    | SELECT f2(1)                          | false
          SELECT "f 1 "()                 | SELECT "f 2 "()                       | false
          SELECT 1                        | SELECT 1; DELETE FROM t               | false
          SELECT 1, 2                     | SELECT , 2                            | false
          SELECT 1, 2                     | SELECT 1 + f(), 2                     | false
          SELECT $1                       | SELECT $2                             | false
          DELETE FROM t WHERE id = 1      | DELETE FROM t WHERE id = 1            | false
          """)
  void onlyWholeNumbersMayDiffer(String first, String second, boolean alike) throws Exception {
    RecentQueries recent = new RecentQueries();
    recent.add(Outlines.ofQuery(first, Dialect.POSTGRES).get(0));

    assertThat(recent.like(second, Dialect.POSTGRES) != null).isEqualTo(alike);
    assertThat(recent.like(second, Dialect.POSTGRES.withStandardStrings(false))).isNull();
  }
}
