package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyNeeds;
import dev.hindsight.internal.session.ClientRequest;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOperation;
import org.postgresql.copy.CopyOut;

/** pgjdbc's copy API. Each COPY is one request, which stays open until the copy ends. */
final class RecordingCopyManager extends CopyManager {
  /** Starts a copy on pgjdbc. */
  private interface Start<T> {
    T start(String sql) throws SQLException;
  }

  private final SessionLink link;

  RecordingCopyManager(SessionLink link) throws SQLException {
    super(link.raw());
    this.link = link;
  }

  @Override
  public CopyIn copyIn(String sql) throws SQLException {
    return start(sql, CopyIn.class, super::copyIn);
  }

  @Override
  public CopyOut copyOut(String sql) throws SQLException {
    return start(sql, CopyOut.class, super::copyOut);
  }

  @Override
  public CopyDual copyDual(String sql) throws SQLException {
    return start(sql, CopyDual.class, super::copyDual);
  }

  private <T extends CopyOperation> T start(String sql, Class<T> type, Start<T> start)
      throws SQLException {
    ClientRequest request = link.session().startRequest();
    return link.locked(
        () ->
            SessionLink.orFail(
                request,
                () -> {
                  Plan plan = request.plan(onlyCopy(sql), ReplyNeeds.PLAIN);
                  T copy = request.startCopy(plan, () -> send(plan, start));
                  return new Copy(copy, type, request).as(type);
                }));
  }

  private <T> T send(Plan plan, Start<T> start) throws SQLException {
    try {
      return start.start(plan.sql().text());
    } catch (SQLException e) {
      throw PgjdbcErrors.inClientTerms(e, plan, link.raw().getLogServerErrorDetail());
    }
  }

  /** pgjdbc would run any SQL that it is given here, and only then complain. */
  private Outline onlyCopy(String sql) throws SQLException {
    List<Outline> statements =
        link.script(sql, false, false).outlines().stream()
            .filter(outline -> outline.tokens().size() > 0)
            .toList();
    if (statements.size() != 1 || statements.get(0).tag() != CommandTag.COPY) {
      throw Problem.NOT_SUPPORTED.because(
          "the copy API takes one COPY statement", "Run other SQL through a Statement.");
    }
    return statements.get(0);
  }

  private final class Copy extends JdbcWrapper {
    private final CopyOperation copy;
    private final ClientRequest request;
    private boolean ended;

    Copy(CopyOperation copy, Class<?> type, ClientRequest request) {
      super(copy, type);
      this.copy = copy;
      this.request = request;
    }

    @Override
    @Nullable Object forward(Method method, @Nullable Object[] arguments) throws SQLException {
      Object result;
      try {
        result = super.forward(method, arguments);
      } catch (SQLException | RuntimeException e) {
        end(e);
        throw e;
      }
      end(
          method.getName().equals("cancelCopy")
              ? Problem.CANCELLED.exception("The copy was cancelled.")
              : null);
      return result;
    }

    @Override
    @Nullable Object seal(@Nullable Object value) {
      return value;
    }

    private void end(@Nullable Exception failure) throws SQLException {
      if (ended || copy.isActive()) {
        return;
      }
      ended = true;
      link.locked(
          () -> {
            if (failure == null) {
              request.finish();
            } else {
              request.fail(failure);
            }
            return true;
          });
    }
  }
}
