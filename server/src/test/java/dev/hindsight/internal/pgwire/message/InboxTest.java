package dev.hindsight.internal.pgwire.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.internal.pgwire.message.FrontendMessage.Signal;
import dev.hindsight.internal.pgwire.message.FrontendMessage.Target;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InboxTest {
  private static final int SEEDS = 500;

  @Test
  void messagesComeOutAsTheyWentInHoweverTheirBytesAreCut() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      List<FrontendMessage> sent = Stream.generate(() -> message(random)).limit(20).toList();
      ByteBuf bytes = encode(sent);
      Inbox inbox = new Inbox(ProtocolFuzzer.LIMIT);
      List<FrontendMessage> received = new ArrayList<>();
      while (bytes.isReadable()) {
        inbox.add(bytes.readSlice(Math.min(bytes.readableBytes(), 1 + random.nextInt(40))));
        for (FrontendMessage next = inbox.next(name -> true);
            next != null;
            next = inbox.next(name -> true)) {
          received.add(next);
        }
      }
      assertThat(received).as("seed " + seed).isEqualTo(sent);
    }
  }

  @Test
  void damagedBytesAreRefusedOrPassUnchanged() {
    int refused = 0;
    for (int seed = 0; seed < SEEDS * 4; seed++) {
      Random random = new Random(seed);
      byte[] bytes =
          ByteBufUtil.getBytes(encode(Stream.generate(() -> message(random)).limit(5).toList()));
      for (int damage = 1 + random.nextInt(3); damage > 0; damage--) {
        bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? random.nextInt() : 0);
      }
      ProtocolFuzzer.fuzzerTestOneInput(bytes);
      refused += ProtocolFuzzer.fromClient(bytes, bytes.length).refused() ? 1 : 0;
    }
    assertThat(refused).isBetween(SEEDS, SEEDS * 3);
  }

  @Test
  void longCopyDataAndParametersPassInPartsAndAreNeverHeldWhole() {
    int length = 5 * ProtocolFuzzer.LIMIT;
    ByteBuf value =
        Unpooled.buffer().writeShort(0).writeShort(1).writeInt(length).writeZero(length);
    FrontendMessage bind = new FrontendMessage.Bind("p", "", value, FrontendMessage.NONE, 0);
    byte[] bytes =
        ByteBufUtil.getBytes(
            encode(List.of(bind, new FrontendMessage.CopyData(value), Signal.SYNC)));

    ProtocolFuzzer.Decoded decoded = ProtocolFuzzer.fromClient(bytes, 9000);

    String expected =
        ProtocolFuzzer.text(Unpooled.copiedBuffer(bind.encode(), value, Signal.SYNC.encode()));
    assertThat(decoded.bytes().equals(expected)).as("the same bytes").isTrue();
  }

  @Test
  void itAsksForNoMoreOnceItHoldsEnoughThatNobodyHasTaken() {
    Inbox inbox = new Inbox(ProtocolFuzzer.LIMIT);
    int added = 0;
    for (; inbox.hasRoom(); added += MessageBuilder.HEADER) {
      inbox.add(Signal.SYNC.encode());
    }
    assertThat(added).isBetween(Inbox.CHUNK, Inbox.CHUNK + MessageBuilder.HEADER);
  }

  @ParameterizedTest
  @CsvSource({
    "7a00000004,                       invalid frontend message type 122",
    "5100000003,                       invalid message length",
    "51ffffffff,                       invalid message length",
    "5180000000,                       invalid message length",
    "647fffffff,                       invalid message length",
    "5300002711,                       invalid message length",
    "5100100000,                       over the limit of 200000",
    "510000000541,                     shorter than its fields",
    "5100000006 0041,                  longer than its fields",
    "4400000006 5800,                  neither a statement nor a portal",
    "420000000e 0000 0000 0001 7fffffff, shorter than its fields",
    "420000000e 0000 0000 0001 fffffffe, shorter than its fields"
  })
  void refuses(String hex, String cause) {
    Inbox inbox = new Inbox(ProtocolFuzzer.LIMIT);
    inbox.add(Unpooled.wrappedBuffer(HexFormat.of().parseHex(hex.replace(" ", ""))));
    assertThatThrownBy(() -> inbox.next(name -> true))
        .isInstanceOf(ProtocolViolation.class)
        .hasMessageContaining(cause);
  }

  private static ByteBuf encode(List<FrontendMessage> messages) {
    return Unpooled.copiedBuffer(
        messages.stream().map(FrontendMessage::encode).toArray(ByteBuf[]::new));
  }

  private static FrontendMessage message(Random random) {
    Target target = List.of(Target.values()).get(random.nextInt(2));
    return switch (random.nextInt(10)) {
      case 0 -> new FrontendMessage.Query(text(random));
      case 1 -> new FrontendMessage.Parse(name(random), text(random), list(random, 4));
      case 2 ->
          new FrontendMessage.Bind(name(random), name(random), values(random), list(random, 2), 0);
      case 3 -> new FrontendMessage.Describe(target, name(random));
      case 4 -> new FrontendMessage.Execute(name(random), random.nextInt());
      case 5 -> new FrontendMessage.Close(target, name(random));
      case 6 -> new FrontendMessage.FunctionCall(random.nextInt(), values(random));
      case 7 -> new FrontendMessage.CopyData(values(random));
      case 8 -> new FrontendMessage.CopyFail(text(random));
      default -> List.of(Signal.values()).get(random.nextInt(Signal.values().length));
    };
  }

  private static String name(Random random) {
    return text(random).toString(ISO_8859_1);
  }

  private static ByteBuf text(Random random) {
    ByteBuf text = Unpooled.buffer();
    random.ints(random.nextInt(12), 1, 256).forEach(text::writeByte);
    return text;
  }

  private static ByteBuf list(Random random, int width) {
    int count = random.nextInt(4);
    ByteBuf list = Unpooled.buffer().writeShort(count);
    random.ints((long) count * width).forEach(list::writeByte);
    return list;
  }

  private static ByteBuf values(Random random) {
    int count = random.nextInt(4);
    ByteBuf values = list(random, 2).writeShort(count);
    for (int i = 0; i < count; i++) {
      int length = random.nextInt(8) - 1;
      values.writeInt(length);
      random.ints(Math.max(length, 0)).forEach(values::writeByte);
    }
    return values;
  }
}
