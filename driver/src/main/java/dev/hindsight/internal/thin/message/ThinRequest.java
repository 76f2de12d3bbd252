package dev.hindsight.internal.thin.message;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the thin driver asks of the server. Each kind names the value that answers it. */
public sealed interface ThinRequest {
  /** Logs in. Answered by {@link ThinReply.Opened}. */
  record Open(String database, String timeZone, List<Property> properties) implements ThinRequest {}

  record Property(String name, String value) {}

  /** Answered by {@link ThinReply.Results}. */
  record Execute(ClientStatement command, List<Parameter> parameters, Expect expect, Limits limits)
      implements ThinRequest {}

  /** Runs one statement for each list of parameters. Answered by {@link ThinReply.Counts}. */
  record Batch(ClientStatement command, List<List<Parameter>> parameters, int timeoutSeconds)
      implements ThinRequest {}

  /** Runs several plain statements. Answered by {@link ThinReply.Counts}. */
  record PlainBatch(List<String> statements, boolean escapes, int timeoutSeconds)
      implements ThinRequest {}

  /** Describes a statement without running it. Answered by {@link ThinReply.Description}. */
  record Describe(ClientStatement command, List<Parameter> parameters) implements ThinRequest {}

  /** Answered by the result's next {@link Frame}. */
  record Fetch(int result, int fetchSize) implements ThinRequest {}

  /** Answered by a {@link ThinReply.Description} of the result's columns. */
  record DescribeResult(int result) implements ThinRequest {}

  /** Calls a method of the backend's connection. Answered by what that returns. */
  record CallConnection(ConnectionMethod method, @Nullable Object argument)
      implements ThinRequest {}

  /** Calls a method of {@code DatabaseMetaData}. Answered by a value or a {@link Frame}. */
  record CallMetadata(String method, List<@Nullable Object> arguments) implements ThinRequest {}

  /** Cancels one request of another connection. Needs no login, since the key is a secret. */
  record Cancel(String key, long sequence) implements ThinRequest {}

  record Close() implements ThinRequest {}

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
    IS_VALID,
    GET_ACTOR,
    SET_ACTOR
  }
}
