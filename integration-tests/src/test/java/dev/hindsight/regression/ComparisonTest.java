package dev.hindsight.regression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.regression.Comparison.Difference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No kind of harmless difference can take in a changed answer. */
class ComparisonTest {
  /** A semicolon ends a reply, a bar a cell, and a tilde a line. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '!',
      textBlock =
          """
          OID      ! SELECT x               ! D 1873000001 !          ! D 1873000950
          CHANGED  ! SELECT x               ! D 20000      !          ! D 20001
          CHANGED  ! UPDATE t SET v = 1     ! C UPDATE 1   !          ! C UPDATE 2
          CHANGED  ! UPDATE t SET v = 1     ! C UPDATE 1   !          ! N M=more;C UPDATE 1
          UNSTABLE ! SELECT now(), v        ! D 1|a        ! D 2|a    ! D 3|a
          CHANGED  ! SELECT now(), v        ! D 1|a        ! D 2|a    ! D 3|b
          CHANGED  ! SELECT now()           ! D 1          ! D 2      ! E C=XX000
          LISTING  ! SELECT 1 FROM pg_class ! T n;D t;C SELECT 1 !    ! T n;D t;D t_snapshot;D periods;C SELECT 3
          CHANGED  ! SELECT 1 FROM pg_class ! T n;D t;C SELECT 1 !    ! T n;D t_snapshot;C SELECT 1
          CHANGED  ! SELECT 1 FROM pg_class ! T n;D t;C SELECT 1 !    ! T n;D t;D u;C SELECT 2
          CHANGED  ! SELECT 1 FROM pg_class ! T n;D t;C SELECT 1 !    ! T n;D t;C SELECT 2
          CHANGED  ! SELECT 1 FROM pg_class ! T n;D 4;C SELECT 1 !    ! T n;D 5;C SELECT 1
          CHANGED  ! SELECT 1 FROM pg_class ! T n;C SELECT 0     !    ! E M=hindsight
          CHANGED  ! SELECT 1 FROM pg_class ORDER BY 1 ! D a;D b !    ! D b;D a
          CHANGED  ! SELECT 1 FROM t        ! T n;D t;C SELECT 1 !    ! T n;D t;D t_snapshot;C SELECT 2
          LISTING  ! DROP SCHEMA s ! N S|M=drop cascades to t ! ! N S|M=drop cascades to 2 other objects|D=drop cascades to t~drop cascades to t_snapshot
          CHANGED  ! DROP SCHEMA s ! N S|M=drop cascades to t ! ! N S|M=drop cascades to 2 other objects|D=drop cascades to t~drop cascades to u
          CHANGED  ! DROP SCHEMA s ! C DROP SCHEMA            ! ! E C=2BP01|D=table t_snapshot
          CHANGED  ! DROP SCHEMA s ! C DROP SCHEMA            ! ! N M=t_snapshot;C DROP SCHEMA
          LISTING  ! CREATE TABLE p ! C CREATE ! ! N M=p|W=PL/pgSQL function f()~SQL statement "ALTER p"~PL/pgSQL function hindsight.g();C CREATE
          CHANGED  ! CREATE TABLE p ! C CREATE ! ! N M=p|W=PL/pgSQL function f()~SQL statement "UPDATE p"~PL/pgSQL function hindsight.g();C CREATE
          CHANGED  ! CREATE TABLE p ! C CREATE ! ! N M=p|W=PL/pgSQL function f();C CREATE
          """)
  void eachDifferenceHasItsKind(
      Kind kind, String request, String direct, @Nullable String again, String through) {
    assertThat(
            kinds(
                List.of(exchange(request, direct)),
                List.of(exchange(request, again == null ? direct : again)),
                List.of(exchange(request, through))))
        .containsExactly(kind);
  }

  @Test
  void aWarningOrARefusalExcusesNothingElse() {
    List<LoggedExchange> direct = List.of(exchange("DELETE FROM t", "C DELETE 1"));
    List<String> same = List.of("C DELETE 1");
    List<String> other = List.of("C DELETE 0");
    List<String> some = List.of("a message");

    assertThat(
            Stream.of(
                    new LoggedExchange("DELETE FROM t", same, some, List.of()),
                    new LoggedExchange("DELETE FROM t", same, List.of(), some),
                    new LoggedExchange("DELETE FROM t", other, some, List.of()),
                    new LoggedExchange("DELETE FROM t", other, List.of(), some))
                .flatMap(through -> kinds(direct, direct, List.of(through)).stream()))
        .containsExactly(Kind.WARNING, Kind.REFUSAL, Kind.CHANGED, Kind.CHANGED);
  }

  @Test
  void aStatementThatOnlyOneRunSentIsAChange() {
    List<LoggedExchange> one = List.of(exchange("SELECT 1", "D 1"));

    assertThat(kinds(one, one, List.of())).containsExactly(Kind.CHANGED);
    assertThat(kinds(List.of(), List.of(), one)).containsExactly(Kind.CHANGED);
  }

  @Test
  void whatIsAllowedIsDocumented() throws IOException {
    assertThat(Files.readString(Path.of("../docs/guarantees.md")).replaceAll("\\s+", " "))
        .contains(Stream.of(Refusal.values()).map(Refusal::documentedAs).toList())
        .contains(Stream.of(SideEffect.values()).map(SideEffect::documentedAs).toList());
  }

  private static List<Kind> kinds(
      List<LoggedExchange> direct, List<LoggedExchange> again, List<LoggedExchange> through) {
    return Comparison.of(direct, again, through, List.of("periods")).stream()
        .map(Difference::kind)
        .toList();
  }

  private static LoggedExchange exchange(String request, String replies) {
    return new LoggedExchange(
        request,
        List.of(replies.replace('|', '\0').replace('~', '\n').split(";")),
        List.of(),
        List.of());
  }
}
