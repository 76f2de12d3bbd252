package dev.hindsight.internal.pgwire.message;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodingTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "BIG5", "EUC_CN", "EUC_JP", "EUC_KR", "EUC_TW", "GB18030", "GBK", "ISO_8859_5",
        "ISO_8859_6", "ISO_8859_7", "ISO_8859_8", "JOHAB", "KOI8R", "KOI8U", "LATIN1", "LATIN2",
        "LATIN3", "LATIN4", "LATIN5", "LATIN7", "LATIN9", "LATIN10", "SHIFT_JIS_2004", "SJIS",
        "UHC", "WIN866", "WIN874", "WIN1250", "WIN1252", "WIN1258"
      })
  void knows(String name) {
    assertThat(Encoding.of(name, "UTF8").charset()).isNotEqualTo(US_ASCII);
  }

  @Test
  void oneThatJavaLacksTakesOnlyAscii() throws Exception {
    Encoding unknown = Encoding.of("MULE_INTERNAL", "LATIN1");
    assertThat(unknown.decode(hex("61"))).isEqualTo("a");
    assertThatThrownBy(() -> unknown.decode(hex("81e9"))).hasMessageContaining("only ASCII");
  }

  @Test
  void aCharacterWithTwoCodesIsNotRewritten() throws Exception {
    Encoding japanese = Encoding.of("SJIS", "UTF8");
    japanese.checkRewritable(hex("81e0"));
    assertThatThrownBy(() -> japanese.checkRewritable(hex("8790")))
        .hasMessageContaining("would not survive");
  }

  private static ByteBuf hex(String digits) {
    return Unpooled.wrappedBuffer(HexFormat.of().parseHex(digits));
  }
}
