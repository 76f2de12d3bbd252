package dev.hindsight.internal.wire;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the thin driver asks of the server. Each kind names the value that answers it. */
public sealed interface Request {
  /** Logs in. Answered by {@link Reply.Opened}. */
  record Open(String database, String timeZone, List<Property> properties) implements Request {}

  record Property(String name, String value) {}

  /** Answered by {@link Reply.Results}. */
  record Execute(Command command, List<Parameter> parameters, Expect expect, Limits limits)
      implements Request {}

  /** Runs one statement for each list of parameters. Answered by {@link Reply.Counts}. */
  record Batch(Command command, List<List<Parameter>> parameters, int timeoutSeconds)
      implements Request {}

  /** Runs several plain statements. Answered by {@link Reply.Counts}. */
  record PlainBatch(List<String> statements, boolean escapes, int timeoutSeconds)
      implements Request {}

  /** Describes a statement without running it. Answered by {@link Reply.Description}. */
  record Describe(Command command, List<Parameter> parameters) implements Request {}

  /** Answered by the result's next {@link Frame}. */
  record Fetch(int result, int fetchSize) implements Request {}

  /** Answered by a {@link Reply.Description} of the result's columns. */
  record DescribeResult(int result) implements Request {}

  /** Calls a method of the backend's connection. Answered by what that returns. */
  record CallConnection(ConnectionMethod method, @Nullable Object argument) implements Request {}

  /** Calls a method of {@code DatabaseMetaData}. Answered by a value or a {@link Frame}. */
  record CallMetadata(String method, List<@Nullable Object> arguments) implements Request {}

  /** Cancels one request of another connection. Needs no login, since the key is a secret. */
  record Cancel(String key, long sequence) implements Request {}

  record Close() implements Request {}

  /** Which of JDBC's three ways to execute was called. */
  enum Expect {
    ANYTHING,
    ROWS,
    COUNT
  }

  /** A statement's limits, where zero means none. */
  record Limits(int maxRows, int maxFieldSize, int fetchSize, int timeoutSeconds) {}

  /** All that a client may do to its backend's connection. */
  enum ConnectionMethod {
    COMMIT,
    ROLLBACK,
    SET_AUTO_COMMIT,
    SET_READ_ONLY,
    GET_ISOLATION,
    SET_ISOLATION,
    GET_SCHEMA,
    SET_SCHEMA,
    GET_CATALOG,
    SET_APPLICATION_NAME,
    GET_PARAMETER_STATUS,
    GET_NOTIFICATIONS,
    NATIVE_SQL,
    IS_VALID
  }
}
