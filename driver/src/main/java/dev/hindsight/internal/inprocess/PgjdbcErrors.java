package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Lexer;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.session.ErrorMapping;
import dev.hindsight.internal.session.ErrorMapping.Wording;
import dev.hindsight.internal.splice.Rewrite;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Applies {@link ErrorMapping} to pgjdbc's exceptions, and makes those of a batch. */
final class PgjdbcErrors {
  private PgjdbcErrors() {}

  static SQLException inClientTerms(SQLException error, Plan plan, boolean withDetail) {
    if (!plan.sql().isChanged()) {
      return error;
    }
    if (error instanceof BatchUpdateException batch && batch.getNextException() != null) {
      return inClientTerms(batch, plan, withDetail);
    }
    ServerErrorMessage report = report(error);
    if (report == null) {
      return error;
    }
    Rewrite sql = plan.sql();
    Dialect dialect = plan.outline().tokens().dialect();
    Wording sent =
        new Wording(
            String.valueOf(report.getMessage()),
            report.getPosition() > 0
                ? OptionalInt.of(offset(sql.text(), dialect, report.getPosition()))
                : OptionalInt.empty());
    Wording wording = new ErrorMapping(plan, "").inClientTerms(sent);
    if (wording.equals(sent) && sent.offset().isEmpty()) {
      return error;
    }
    int position =
        wording.offset().isPresent()
            ? position(sql.original(), dialect, wording.offset().getAsInt())
            : 0;
    SQLException reworded =
        new PSQLException(copy(report, wording.message(), position), withDetail);
    reworded.setStackTrace(error.getStackTrace());
    return reworded;
  }

  /** What PostgreSQL sent, if the error is PostgreSQL's. */
  static @Nullable ServerErrorMessage report(SQLException error) {
    return error instanceof PSQLException e ? e.getServerErrorMessage() : null;
  }

  private static SQLException inClientTerms(BatchUpdateException batch, Plan plan, boolean detail) {
    SQLException cause = inClientTerms(batch.getNextException(), plan, detail);
    String message =
        String.valueOf(batch.getMessage())
            .replace(Batch.KEEP_ROWS, "")
            .replace(
                String.valueOf(batch.getNextException().getMessage()),
                String.valueOf(cause.getMessage()));
    for (String addition : plan.sql().additions().stream().distinct().toList()) {
      message = addition.contains("hindsight") ? message.replace(addition, "") : message;
    }
    return batchFailure(message, batch.getLargeUpdateCounts().length, cause);
  }

  /** A batch also fails as a whole when it cannot be planned, or cannot be recorded. */
  static SQLException asBatchFailure(SQLException error, int size) {
    boolean ofStatement = error instanceof HindsightException || report(error) != null;
    return ofStatement
        ? batchFailure("The batch was aborted: " + error.getMessage(), size, error)
        : error;
  }

  static BatchUpdateException batchFailure(String message, int size, SQLException cause) {
    long[] counts = new long[size];
    Arrays.fill(counts, Statement.EXECUTE_FAILED);
    BatchUpdateException failure =
        new BatchUpdateException(message, cause.getSQLState(), 0, counts, cause);
    failure.setNextException(cause);
    return failure;
  }

  /** PostgreSQL counts code points from 1, in a text where pgjdbc has numbered the placeholders. */
  private static int position(String text, Dialect dialect, int offset) {
    return text.codePointCount(0, offset) + growth(text.substring(0, offset), dialect) + 1;
  }

  /** The inverse of {@link #position}. */
  private static int offset(String text, Dialect dialect, int position) {
    int offset = 0;
    int left = position - 1;
    int parameters = 0;
    for (Token token : Lexer.tokenize(text, dialect)) {
      parameters += isPlaceholder(token) ? 1 : 0;
      int width = text.codePointCount(offset, token.end()) + growth(token, parameters);
      if (width > left) {
        return text.offsetByCodePoints(
            offset, Math.min(left, text.codePointCount(offset, token.end()) - 1));
      }
      left -= width;
      offset = token.end();
    }
    return text.offsetByCodePoints(
        offset, Math.min(left, text.codePointCount(offset, text.length())));
  }

  private static int growth(String text, Dialect dialect) {
    int growth = 0;
    int parameters = 0;
    for (Token token : Lexer.tokenize(text, dialect)) {
      parameters += isPlaceholder(token) ? 1 : 0;
      growth += growth(token, parameters);
    }
    return growth;
  }

  private static int growth(Token token, int parameter) {
    if (token.kind() == Token.Kind.OPERATOR) {
      return token.value().replace("??", "?").length() - token.value().length();
    }
    return isPlaceholder(token) ? String.valueOf(parameter).length() : 0;
  }

  private static boolean isPlaceholder(Token token) {
    return token.kind() == Token.Kind.PARAMETER && token.is("?");
  }

  private static ServerErrorMessage copy(
      ServerErrorMessage error, @Nullable String message, int position) {
    StringBuilder fields = new StringBuilder();
    field(fields, 'S', error.getSeverity());
    field(fields, 'C', error.getSQLState());
    field(fields, 'M', message);
    field(fields, 'D', error.getDetail());
    field(fields, 'H', error.getHint());
    field(fields, 'P', position > 0 ? position : null);
    field(fields, 'W', error.getWhere());
    field(fields, 's', error.getSchema());
    field(fields, 't', error.getTable());
    field(fields, 'c', error.getColumn());
    field(fields, 'd', error.getDatatype());
    field(fields, 'n', error.getConstraint());
    field(fields, 'F', error.getFile());
    field(fields, 'L', error.getLine());
    field(fields, 'R', error.getRoutine());
    return new ServerErrorMessage(fields.toString());
  }

  private static void field(StringBuilder fields, char code, @Nullable Object value) {
    if (value != null) {
      fields.append(code).append(value).append('\0');
    }
  }
}
