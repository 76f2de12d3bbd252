package dev.hindsight.internal.thin.message;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hindsight.internal.thin.message.ThinReply.ColumnFacts;
import dev.hindsight.internal.thin.message.ThinReply.ColumnTrait;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Released drivers and servers exchange these bytes. */
class ColumnFactsEncodingTest {
  private static final String BEFORE_TRAITS =
      "2e320202696405080207496e7465676572000500020673657269616c02067075626c69630205706c616e73020269640514050005160500";

  @ParameterizedTest
  @CsvSource({
    "AUTO_INCREMENT, 0401040004000400",
    "CASE_SENSITIVE, 0400040104000400",
    "CURRENCY,       0400040004010400",
    "SIGNED,         0400040004000401"
  })
  void eachTraitIsABooleanInItsPlace(ColumnTrait trait, String booleans) throws IOException {
    Frame.Column column = new Frame.Column("id", 4, "Integer", null, 0);
    ColumnFacts facts =
        new ColumnFacts(column, "serial", "public", "plans", "id", 10, 0, 11, 0, Set.of(trait));
    byte[] bytes = HexFormat.of().parseHex(BEFORE_TRAITS + booleans);

    assertThat(Codec.encode(facts).toByteArray()).isEqualTo(bytes);
    assertThat(Codec.decode(ByteString.copyFrom(bytes), ColumnFacts.class)).isEqualTo(facts);
  }
}
