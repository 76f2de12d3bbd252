package dev.hindsight.internal.thin.message;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The server's answer to one request.
 *
 * @param ended whether the connection is over, and its transaction rolled back
 */
public record ThinReply(
    @Nullable Object value,
    @Nullable Failure failure,
    List<Failure> statementWarnings,
    List<Failure> connectionWarnings,
    boolean ended) {

  public record Opened(String cancelKey, int backendPid, int maxRequestBytes, boolean readOnly) {}

  /** One of a statement's results. */
  public sealed interface Outcome permits Count, Frame {}

  public record Count(long rows) implements Outcome {}

  public record Results(List<Outcome> outcomes, @Nullable Frame keys) {}

  public record Counts(List<Long> rows, @Nullable Frame keys) {}

  public record Description(@Nullable List<ColumnFacts> columns, List<ParameterFacts> parameters) {}

  /** What {@code ResultSetMetaData} knows of a column. Some of it costs a catalog query. */
  public record ColumnFacts(
      Frame.Column column,
      String typeName,
      String baseSchema,
      String baseTable,
      String baseColumn,
      int precision,
      int scale,
      int displaySize,
      int nullable,
      Set<ColumnTrait> traits) {
    public boolean has(ColumnTrait trait) {
      return traits.contains(trait);
    }
  }

  /** Each is sent as a boolean, in this order, so a change here is a change of the protocol. */
  public enum ColumnTrait {
    AUTO_INCREMENT,
    CASE_SENSITIVE,
    CURRENCY,
    SIGNED
  }

  public record ParameterFacts(int sqlType, String typeName, String className, boolean signed) {}

  public record Notification(String channel, String payload, int senderPid) {}
}
