package dev.hindsight.internal.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LabelValuesTest {
  @Test
  void seriesBeyondTheLimitShareOneAndEarlierOnesGoOn() {
    LabelValues labels = new LabelValues(2);
    labels.of("db", "a");
    labels.of("db", "b");

    assertThat(labels.of("db", "c")).containsExactly("(other)", "(other)");
    assertThat(labels.of("db", "a")).containsExactly("db", "a");
  }

  @Test
  void aLongValueIsCutBetweenCharacters() {
    String beyondTheBasicPlane = Character.toString(0x1D11E);

    assertThat(LabelValues.text("x" + beyondTheBasicPlane.repeat(500)))
        .isEqualTo("x" + beyondTheBasicPlane.repeat(199));
  }
}
