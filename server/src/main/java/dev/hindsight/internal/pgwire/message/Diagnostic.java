package dev.hindsight.internal.pgwire.message;

import dev.hindsight.internal.error.Problem;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.Map;

/** The fields of an ErrorResponse or a NoticeResponse, in their order. */
public record Diagnostic(Map<Character, String> fields) {
  public static final char STATE = 'C';
  public static final char MESSAGE = 'M';
  public static final char HINT = 'H';
  public static final char POSITION = 'P';
  public static final char ROUTINE = 'R';

  private static final char SEVERITY = 'S';
  private static final char ENGLISH_SEVERITY = 'V';

  public static Diagnostic of(String severity, Problem problem, String message) {
    return new Diagnostic(Map.of(SEVERITY, severity))
        .with(ENGLISH_SEVERITY, severity)
        .with(STATE, problem.sqlState())
        .with(MESSAGE, message);
  }

  public static Diagnostic decode(ByteBuf body, Charset charset) {
    Map<Character, String> fields = new LinkedHashMap<>();
    FieldReader in = new FieldReader(body);
    for (int code = in.int8(); code != 0; code = in.int8()) {
      fields.put((char) code, in.text().toString(charset));
    }
    return new Diagnostic(fields);
  }

  /** A missing field is empty. */
  public String get(char code) {
    return fields.getOrDefault(code, "");
  }

  public boolean is(Problem problem) {
    return get(STATE).equals(problem.sqlState());
  }

  public Diagnostic with(char code, String value) {
    Map<Character, String> changed = new LinkedHashMap<>(fields);
    changed.put(code, value);
    return new Diagnostic(changed);
  }

  public Diagnostic without(char code) {
    Map<Character, String> changed = new LinkedHashMap<>(fields);
    changed.remove(code);
    return new Diagnostic(changed);
  }

  /** Whether PostgreSQL closes the connection after it. */
  public boolean isFatal() {
    return get(ENGLISH_SEVERITY).equals("FATAL") || get(ENGLISH_SEVERITY).equals("PANIC");
  }

  public ByteBuf encode(byte type, Charset charset) {
    MessageBuilder message = new MessageBuilder(type);
    fields.forEach(
        (code, value) -> message.int8(code).text(Unpooled.wrappedBuffer(value.getBytes(charset))));
    return message.int8(0).build();
  }
}
