package dev.hindsight.internal.pgwire.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.internal.pgwire.message.ReplyStep.Awaited;
import dev.hindsight.internal.pgwire.message.ReplyStep.Handling;
import dev.hindsight.internal.pgwire.message.ReplyStep.Outcome;
import dev.hindsight.internal.pgwire.message.ReplyStep.Request;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ReplyQueueTest {
  private static final String ERROR = message('E', "Mno\0\0");
  private static final String READY = message('Z', "I");
  private static final String DONE = message('C', "SELECT 1\0");

  private final ReplyTranscript client = new ReplyTranscript();
  private final ReplyQueue replies = new ReplyQueue(client);

  @Test
  void theAnswersToHindsightsOwnRequestsAreLeftOut() {
    expect(Request.PARSE, Handling.FORWARD);
    expect(Request.PARSE, Handling.DROP);
    expect(Request.EXECUTE, Handling.DROP);
    Awaited last = expect(Request.EXECUTE, Handling.FORWARD);

    receive(message('1', ""), message('1', ""), row("own"), DONE, row("theirs"));
    assertThat(last.outcome()).isEqualTo(Outcome.PENDING);
    receive(message('s', ""));

    assertThat(client.text()).isEqualTo(message('1', "") + row("theirs") + message('s', ""));
    assertThat(last.outcome()).isEqualTo(Outcome.DONE);
  }

  @Test
  void anErrorSkipsEverythingUpToTheSyncEvenWhatIsSentLater() {
    List<Awaited> skipped = new ArrayList<>();
    skipped.add(expect(Request.BIND, Handling.FORWARD));
    replies.expect(new ReplyStep.Say(bytes(message('N', "\0"))));
    skipped.add(expect(Request.EXECUTE, Handling.FORWARD));
    receive(ERROR);
    skipped.add(expect(Request.QUERY, Handling.FORWARD));
    List<String> marks = new ArrayList<>();
    replies.expect(new ReplyStep.Mark(() -> marks.add("reached")));
    Awaited sync = expect(Request.SYNC, Handling.FORWARD);
    Awaited next = expect(Request.PARSE, Handling.FORWARD);
    receive(READY, message('1', ""));

    assertThat(skipped).allMatch(request -> request.outcome() == Outcome.FAILED);
    assertThat(marks).containsExactly("reached");
    assertThat(List.of(sync, next)).allMatch(request -> request.outcome() == Outcome.DONE);
    assertThat(client.text()).isEqualTo(ERROR + READY + message('1', ""));
  }

  @Test
  void anErrorInAQueryOrASyncSkipsNothing() {
    for (Request request : List.of(Request.QUERY, Request.SYNC)) {
      Awaited failed = expect(request, Handling.FORWARD);
      Awaited next = expect(Request.CLOSE, Handling.FORWARD);
      receive(ERROR);
      assertThat(failed.outcome()).isEqualTo(Outcome.PENDING);
      receive(READY, message('3', ""));
      assertThat(failed.outcome()).isEqualTo(Outcome.FAILED);
      assertThat(next.outcome()).isEqualTo(Outcome.DONE);
    }
  }

  @Test
  void notificationsAndSettingsReachTheClientWhoeverIsBeingAnswered() {
    String news = message('A', "0000c\0p\0") + message('S', "TimeZone\0UTC\0");
    receive(news);
    expect(Request.EXECUTE, Handling.DROP);
    receive(news, DONE);

    assertThat(client.text()).isEqualTo(news + news);
    assertThat(client.urged).isTrue();
    assertThat(client.parameters).containsEntry("TimeZone", "UTC");
  }

  @Test
  void aMessageOfHindsightsWaitsForTheEndOfOneThatIsPassing() {
    String notice = message('N', "Mfrom PostgreSQL\0\0");
    receive(notice.substring(0, 9));
    replies.expect(new ReplyStep.Say(bytes(READY)));
    assertThat(replies.isBetweenMessages()).isFalse();
    receive(notice.substring(9));

    assertThat(client.text()).isEqualTo(notice + READY);
  }

  @Test
  void aCopyLastsFromItsResponseToAnError() {
    expect(Request.EXECUTE, Handling.FORWARD);
    receive(message('G', "\0\0\0"));
    assertThat(replies.isCopyingIn()).isTrue();
    receive(ERROR);
    assertThat(replies.isCopyingIn()).isFalse();
  }

  @Test
  void rowsLoseTheirLastCellHoweverTheirBytesAreCut() {
    expect(Request.EXECUTE, Handling.TRIM);
    StringBuilder expected = new StringBuilder();
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<String> cells = new ArrayList<>();
      // 255 cells and one more need a borrow from the count's high byte.
      random.ints(seed, 0, 5).forEach(length -> cells.add("x".repeat(length)));
      expected.append(row(cells.toArray(String[]::new)));
      cells.add("t");
      ByteBuf sent = bytes(row(cells.toArray(String[]::new)));
      while (sent.isReadable()) {
        replies.accept(sent.readSlice(Math.min(sent.readableBytes(), 1 + random.nextInt(9))));
      }
    }
    assertThat(client.text()).isEqualTo(expected.toString());
  }

  @Test
  void aRowThatLacksThatCellEndsTheConnection() {
    expect(Request.EXECUTE, Handling.TRIM);
    assertThatThrownBy(() -> receive(row("a", "long"))).isInstanceOf(ProtocolViolation.class);
  }

  @Test
  void soDoesAReplyToNothing() {
    assertThatThrownBy(() -> receive(DONE)).hasMessageContaining("a reply to no request");
  }

  private Awaited expect(Request request, Handling handling) {
    Awaited awaited =
        new Awaited(
            request,
            new ReplyStep.Reader() {
              @Override
              public Handling handling(byte type, int length) {
                return handling;
              }

              @Override
              public ByteBuf read(byte type, ByteBuf body) {
                throw new AssertionError("nothing was to be read");
              }
            });
    replies.expect(awaited);
    return awaited;
  }

  private void receive(String... messages) {
    replies.accept(bytes(String.join("", messages)));
  }

  private static String row(String... cells) {
    MessageBuilder row = new MessageBuilder(BackendMessageType.DATA_ROW).int16(cells.length);
    for (String cell : cells) {
      row.int32(cell.length()).bytes(bytes(cell));
    }
    return row.build().toString(ISO_8859_1);
  }

  private static String message(char type, String body) {
    return MessageBuilder.of((byte) type, bytes(body)).toString(ISO_8859_1);
  }

  private static ByteBuf bytes(String text) {
    return Unpooled.copiedBuffer(text, ISO_8859_1);
  }
}
