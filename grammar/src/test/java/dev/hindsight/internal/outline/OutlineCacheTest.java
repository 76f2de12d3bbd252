package dev.hindsight.internal.outline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Dialect;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutlineCacheTest {
  private final OutlineCache cache = new OutlineCache(4, 100);

  @Test
  void aTextIsKeptUntilTooManyOthersHaveCome() throws HindsightException {
    List<Outline> first = get("SELECT 0");
    for (int i = 1; i < 4; i++) {
      get("SELECT " + i);
    }
    assertThat(get("SELECT 0")).isSameAs(first);

    for (int i = 4; i < 8; i++) {
      get("SELECT " + i);
    }
    assertThat(get("SELECT 0")).isNotSameAs(first);
  }

  @Test
  void longTextsMakeRoomForFewer() throws HindsightException {
    List<Outline> first = get("SELECT 0");
    get("SELECT 1" + " ".repeat(80));

    assertThat(get("SELECT 0")).isNotSameAs(first);
  }

  @Test
  void theSameTextIsReadAgainInAnotherDialect() throws HindsightException {
    String text = "SELECT '\\'; SELECT '";

    assertThat(get(text)).hasSize(2);
    assertThat(cache.get(text, Dialect.POSTGRES.withStandardStrings(false))).hasSize(1);
  }

  private List<Outline> get(String text) throws HindsightException {
    return cache.get(text, Dialect.POSTGRES);
  }
}
