package dev.hindsight.internal.thin.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a value as a tag and its content. A tag is a place in {@link #FORMS}, so a peer can name
 * no class, and a record's components are checked against their declared types and nullness.
 */
final class Codec {
  private static final int MAX_DEPTH = 12;

  /** Longer than any numeric of PostgreSQL's. Parsing a number takes quadratic time. */
  private static final int MAX_SCALAR_TEXT = 150_000;

  private interface Encoder<T> {
    void write(CodedOutputStream out, T value) throws IOException;
  }

  private interface Decoder<T> {
    T read(CodedInputStream in, int depth) throws IOException;
  }

  private record Form<T>(Class<T> type, Encoder<T> encoder, Decoder<T> decoder) {
    void write(CodedOutputStream out, Object value) throws IOException {
      encoder.write(out, type.cast(value));
    }
  }

  private interface ComponentEncoder {
    void write(CodedOutputStream out, @Nullable Object value) throws IOException;
  }

  private interface ComponentDecoder {
    @Nullable Object read(CodedInputStream in, int depth) throws IOException;
  }

  /** How one component of a record is written and read. */
  private record Component(ComponentEncoder encoder, ComponentDecoder decoder) {}

  private static final int NULL = 0;
  private static final int LIST = 1;
  private static final int FIRST_FORM = 2;

  private static final List<Form<?>> FORMS =
      List.of(
          new Form<>(String.class, Codec::writeString, (in, d) -> in.readString()),
          new Form<>(
              ByteString.class, CodedOutputStream::writeBytesNoTag, (in, d) -> in.readBytes()),
          new Form<>(Boolean.class, CodedOutputStream::writeBoolNoTag, (in, d) -> in.readBool()),
          new Form<>(
              Integer.class, CodedOutputStream::writeSInt32NoTag, (in, d) -> in.readSInt32()),
          new Form<>(Long.class, CodedOutputStream::writeSInt64NoTag, (in, d) -> in.readSInt64()),
          new Form<>(Float.class, CodedOutputStream::writeFloatNoTag, (in, d) -> in.readFloat()),
          new Form<>(Double.class, CodedOutputStream::writeDoubleNoTag, (in, d) -> in.readDouble()),
          text(Short.class, Short::valueOf),
          text(BigDecimal.class, BigDecimal::new),
          text(UUID.class, UUID::fromString),
          text(LocalDate.class, LocalDate::parse),
          text(LocalTime.class, LocalTime::parse),
          text(LocalDateTime.class, LocalDateTime::parse),
          text(OffsetTime.class, OffsetTime::parse),
          text(OffsetDateTime.class, OffsetDateTime::parse),
          text(ClientStatement.Kind.class, ClientStatement.Kind::valueOf),
          text(ThinRequest.Expect.class, ThinRequest.Expect::valueOf),
          text(ThinRequest.ConnectionMethod.class, ThinRequest.ConnectionMethod::valueOf),
          record(Exchange.class),
          record(ClientStatement.class),
          record(ThinRequest.Open.class),
          record(ThinRequest.Property.class),
          record(ThinRequest.Execute.class),
          record(ThinRequest.Limits.class),
          record(ThinRequest.Batch.class),
          record(ThinRequest.PlainBatch.class),
          record(ThinRequest.Describe.class),
          record(ThinRequest.Fetch.class),
          record(ThinRequest.DescribeResult.class),
          record(ThinRequest.CallConnection.class),
          record(ThinRequest.CallMetadata.class),
          record(ThinRequest.Cancel.class),
          record(ThinRequest.Close.class),
          record(Parameter.Unset.class),
          record(Parameter.Null.class),
          record(Parameter.Value.class),
          record(Parameter.Cast.class),
          record(Parameter.Typed.class),
          record(ThinReply.class),
          record(ThinReply.Opened.class),
          record(ThinReply.Count.class),
          record(ThinReply.Results.class),
          record(ThinReply.Counts.class),
          record(ThinReply.Description.class),
          record(ThinReply.ColumnFacts.class),
          record(ThinReply.ParameterFacts.class),
          record(ThinReply.Notification.class),
          record(Frame.class),
          record(Frame.Column.class),
          record(Failure.class));

  private static final Map<Class<?>, Integer> PLACES =
      IntStream.range(0, FORMS.size())
          .boxed()
          .collect(Collectors.toUnmodifiableMap(place -> FORMS.get(place).type(), place -> place));

  private Codec() {}

  /**
   * Half a surrogate pair becomes "?" as in pgjdbc, where protobuf would also log a stack trace.
   */
  private static void writeString(CodedOutputStream out, String text) throws IOException {
    out.writeByteArrayNoTag(text.getBytes(UTF_8));
  }

  static ByteString encode(Record message) {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 512);
    try {
      write(out, message);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteString();
  }

  static <T extends Record> T decode(ByteString bytes, Class<T> type) throws IOException {
    CodedInputStream in = bytes.newCodedInput();
    Object message = read(in, 0);
    if (message == null || !type.isInstance(message) || !in.isAtEnd()) {
      throw new IOException("it is not one " + type.getSimpleName());
    }
    return type.cast(message);
  }

  private static void write(CodedOutputStream out, @Nullable Object value) throws IOException {
    if (value == null) {
      out.writeUInt32NoTag(NULL);
    } else if (value instanceof List<?> list) {
      out.writeUInt32NoTag(LIST);
      out.writeUInt32NoTag(list.size());
      for (Object element : list) {
        write(out, element);
      }
    } else {
      Class<?> type = value instanceof ByteString ? ByteString.class : value.getClass();
      int place = requireNonNull(PLACES.get(type), type::getName);
      out.writeUInt32NoTag(FIRST_FORM + place);
      FORMS.get(place).write(out, value);
    }
  }

  private static @Nullable Object read(CodedInputStream in, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new IOException("it is nested too deeply");
    }
    int tag = in.readUInt32();
    if (tag == NULL) {
      return null;
    }
    if (tag == LIST) {
      // Not sized from the count, which the peer may have made up.
      List<@Nullable Object> list = new ArrayList<>();
      for (int left = in.readUInt32(); left > 0; left--) {
        list.add(read(in, depth + 1));
      }
      return list;
    }
    if (tag < 0 || tag >= FIRST_FORM + FORMS.size()) {
      throw new IOException("it holds the unknown tag " + tag);
    }
    return FORMS.get(tag - FIRST_FORM).decoder().read(in, depth);
  }

  private static <T> Form<T> text(Class<T> type, Function<String, T> parser) {
    return new Form<>(
        type,
        (out, value) -> out.writeStringNoTag(value.toString()),
        (in, depth) -> {
          String text = in.readString();
          if (text.length() > MAX_SCALAR_TEXT) {
            throw new IOException("it holds too long a " + type.getSimpleName());
          }
          try {
            return parser.apply(text);
          } catch (RuntimeException e) {
            throw new IOException("it holds a bad " + type.getSimpleName(), e);
          }
        });
  }

  private static <T extends Record> Form<T> record(Class<T> type) {
    RecordComponent[] components = type.getRecordComponents();
    List<Method> accessors = Stream.of(components).map(RecordComponent::getAccessor).toList();
    List<Component> parts = Stream.of(components).map(Codec::component).toList();
    Constructor<?> constructor = type.getConstructors()[0];
    return new Form<>(
        type,
        (out, value) -> {
          try {
            for (int i = 0; i < parts.size(); i++) {
              parts.get(i).encoder().write(out, accessors.get(i).invoke(value));
            }
          } catch (ReflectiveOperationException e) {
            throw new IOException(e);
          }
        },
        (in, depth) -> {
          @Nullable Object[] values = new Object[components.length];
          for (int i = 0; i < values.length; i++) {
            values[i] = parts.get(i).decoder().read(in, depth + 1);
          }
          try {
            return type.cast(constructor.newInstance(values));
          } catch (ReflectiveOperationException e) {
            throw new IOException(e);
          }
        });
  }

  private static Component component(RecordComponent component) {
    if (component.getType() == Set.class) {
      return flags(component);
    }
    Predicate<@Nullable Object> check = check(component.getAnnotatedType());
    return new Component(
        Codec::write,
        (in, depth) -> {
          Object value = read(in, depth);
          if (!check.test(value)) {
            throw new IOException("it holds a bad " + component.getName());
          }
          return value;
        });
  }

  /** A set of an enum's constants is one boolean for each constant. */
  private static Component flags(RecordComponent component) {
    Type element = ((ParameterizedType) component.getGenericType()).getActualTypeArguments()[0];
    Object[] constants = ((Class<?>) element).getEnumConstants();
    return new Component(
        (out, set) -> {
          for (Object constant : constants) {
            write(out, ((Set<?>) requireNonNull(set)).contains(constant));
          }
        },
        (in, depth) -> {
          Set<Object> set = new HashSet<>();
          for (Object constant : constants) {
            if (!(read(in, depth) instanceof Boolean present)) {
              throw new IOException("it holds a bad " + component.getName());
            }
            if (present) {
              set.add(constant);
            }
          }
          return set;
        });
  }

  private static Predicate<@Nullable Object> check(AnnotatedType declared) {
    boolean nullable = declared.isAnnotationPresent(Nullable.class);
    if (declared instanceof AnnotatedParameterizedType list) {
      Predicate<@Nullable Object> element = check(list.getAnnotatedActualTypeArguments()[0]);
      return value ->
          value == null ? nullable : value instanceof List<?> all && all.stream().allMatch(element);
    }
    Class<?> type = MethodType.methodType((Class<?>) declared.getType()).wrap().returnType();
    return value -> value == null ? nullable : type.isInstance(value);
  }
}
