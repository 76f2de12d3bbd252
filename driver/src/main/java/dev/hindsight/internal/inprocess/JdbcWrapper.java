package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.dispatch.JdbcProxy;
import dev.hindsight.internal.error.Problem;
import java.lang.reflect.Method;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Wraps one of pgjdbc's objects. A subclass's public methods replace the interface's methods of the
 * same signature, and every other method is forwarded. The application never gets hold of pgjdbc's
 * connection, because writes through it would not be recorded.
 */
abstract class JdbcWrapper extends JdbcProxy {
  private final Object target;

  JdbcWrapper(Object target, Class<?>... interfaces) {
    super(interfaces);
    this.target = target;
  }

  /** Handles a method that is not replaced. */
  @Nullable Object forward(Method method, @Nullable Object[] arguments) throws SQLException {
    return seal(invoke(target, method, arguments));
  }

  /** Wraps a returned value that leads back to pgjdbc's connection. */
  abstract @Nullable Object seal(@Nullable Object value) throws SQLException;

  /** Calls a method, with pgjdbc's own objects in the place of wrappers among the arguments. */
  static @Nullable Object invoke(Object target, Method method, @Nullable Object[] arguments)
      throws SQLException {
    for (int i = 0; i < arguments.length; i++) {
      if (behind(arguments[i]) instanceof JdbcWrapper wrapper) {
        arguments[i] = wrapper.target;
      }
    }
    return call(target, method, arguments);
  }

  @Override
  protected final @Nullable Object callDeclared(Method own, @Nullable Object[] arguments)
      throws SQLException {
    return invoke(this, own, arguments);
  }

  @Override
  protected final @Nullable Object callUndeclared(Method method, @Nullable Object[] arguments)
      throws SQLException {
    return forward(method, arguments);
  }

  @Override
  protected final SQLException cannotUnwrap(Class<?> type) {
    return Problem.NOT_SUPPORTED.because(
        "cannot unwrap to " + type + ": writes through it would not be recorded",
        "Unwrap to org.postgresql.PGConnection, PGStatement or PGResultSetMetaData.");
  }

  @Override
  public final String toString() {
    return target.toString();
  }
}
