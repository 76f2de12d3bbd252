package dev.hindsight.grammar;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.testing.TestDatabase;
import java.nio.ByteBuffer;
import java.sql.SQLException;

/**
 * Jazzer's target. The first byte says what the rest is: text, or the choices that {@link
 * RandomSql} makes, which reach far deeper into the outline than random text does.
 */
public final class GrammarFuzzer {
  private static final int MAX_ASKED_BY_TOKEN = 40;

  private static Agreement agreement;

  private GrammarFuzzer() {}

  public static void fuzzerInitialize() throws SQLException {
    agreement = new Agreement(new Oracle(new TestDatabase().direct()));
  }

  public static void fuzzerTestOneInput(byte[] data) throws SQLException {
    if (data.length == 0) {
      return;
    }
    ByteBuffer rest = ByteBuffer.wrap(data, 1, data.length - 1);
    RandomSql sql =
        new RandomSql(bound -> rest.hasRemaining() ? Byte.toUnsignedInt(rest.get()) % bound : 0);
    String text =
        switch (data[0] & 3) {
          case 0 -> sql.statements();
          case 1 -> sql.damaged();
          case 2 -> sql.characters();
          default -> UTF_8.decode(rest).toString();
        };
    Agreement.checkWellFormed(
        text,
        Dialect.POSTGRES
            .withStandardStrings((data[0] & 4) == 0)
            .withPlaceholders((data[0] & 8) == 0));
    // No client can send a zero byte.
    if (text.indexOf('\0') < 0) {
      agreement.checkOutline(text);
      if (text.length() <= MAX_ASKED_BY_TOKEN) {
        agreement.checkTokens(text);
      }
    }
  }
}
