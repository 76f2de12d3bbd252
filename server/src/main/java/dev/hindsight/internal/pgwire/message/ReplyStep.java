package dev.hindsight.internal.pgwire.message;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** One entry in the queue of {@link ReplyQueue}. */
public sealed interface ReplyStep {
  /** A message of Hindsight's own, which the client gets after the replies before it. */
  record Say(ByteBuf message) implements ReplyStep {}

  /** Runs once everything before it has been answered or skipped. */
  record Mark(Runnable action) implements ReplyStep {}

  /** The requests that PostgreSQL answers, by what ends the answer. */
  enum Request {
    PARSE,
    BIND,
    DESCRIBE,
    EXECUTE,
    CLOSE,
    SYNC,
    /** A Query or a FunctionCall. */
    QUERY;

    boolean endsWith(byte type) {
      return switch (this) {
        case PARSE -> type == BackendMessageType.PARSE_COMPLETE;
        case BIND -> type == BackendMessageType.BIND_COMPLETE;
        case DESCRIBE ->
            type == BackendMessageType.ROW_DESCRIPTION || type == BackendMessageType.NO_DATA;
        case EXECUTE ->
            type == BackendMessageType.COMMAND_COMPLETE
                || type == BackendMessageType.EMPTY_QUERY
                || type == BackendMessageType.PORTAL_SUSPENDED;
        case CLOSE -> type == BackendMessageType.CLOSE_COMPLETE;
        case SYNC, QUERY -> type == BackendMessageType.READY_FOR_QUERY;
      };
    }
  }

  /** What becomes of one message of an answer. */
  enum Handling {
    FORWARD,
    DROP,
    /** It is gathered whole and given to the reader. */
    READ,
    /** A row goes on without its last cell, which holds one byte. */
    TRIM
  }

  /** Decides what the client sees of an answer. */
  interface Reader {
    Handling handling(byte type, int length);

    /** Gives what the client gets in the message's place, if anything. */
    @Nullable ByteBuf read(byte type, ByteBuf body);
  }

  /** How far a request has come. */
  enum Outcome {
    PENDING,
    DONE,
    /** It failed, or PostgreSQL skipped it after an earlier failure. */
    FAILED
  }

  /** A request that was sent. Any thread may ask for its outcome. */
  final class Awaited implements ReplyStep {
    private final Request request;
    private final Reader reader;
    private volatile Outcome outcome = Outcome.PENDING;

    public Awaited(Request request, Reader reader) {
      this.request = request;
      this.reader = reader;
    }

    public Outcome outcome() {
      return outcome;
    }

    public Request request() {
      return request;
    }

    Reader reader() {
      return reader;
    }

    void end(Outcome how) {
      outcome = how;
    }
  }
}
