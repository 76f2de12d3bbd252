package dev.hindsight.internal.thin;

import dev.hindsight.internal.dispatch.JdbcProxy;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.values.ParameterValues;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One of the thin driver's JDBC objects. A subclass declares the methods that it supports, and the
 * hundreds of others are refused with SQLFeatureNotSupportedException.
 */
abstract class Facade extends JdbcProxy {
  /** What may be called on a closed object. */
  private static final Set<String> WHEN_CLOSED =
      Set.of(
          "close",
          "isClosed",
          "isValid",
          "abort",
          "cancel",
          "unwrap",
          "isWrapperFor",
          "setClientInfo",
          "endRequest");

  /** Methods whose default in JDBC's interfaces is right. */
  private static final Set<String> DEFAULTS =
      Set.of(
          "beginRequest",
          "enquoteIdentifier",
          "enquoteLiteral",
          "enquoteNCharLiteral",
          "isSimpleIdentifier");

  Facade(Class<?>... interfaces) {
    super(interfaces);
  }

  /** Runs before any method that needs the object to be open. */
  abstract void checkOpen() throws SQLException;

  /** Answers a method that the subclass does not declare. */
  @Nullable Object undeclared(Method method, @Nullable Object[] arguments) throws SQLException {
    if (method.getName().matches("[gs]etN?[BC]lob|getLargeObjectAPI")) {
      throw ParameterValues.largeObjects();
    }
    throw unsupported(method.getDeclaringClass().getSimpleName() + "." + method.getName());
  }

  @Override
  protected final @Nullable Object callDeclared(Method own, @Nullable Object[] arguments)
      throws SQLException {
    if (!WHEN_CLOSED.contains(own.getName())) {
      checkOpen();
    }
    return call(this, own, arguments);
  }

  @Override
  protected final @Nullable Object callUndeclared(Method method, @Nullable Object[] arguments)
      throws SQLException {
    checkOpen();
    return DEFAULTS.contains(method.getName())
        ? callDefault(method, arguments)
        : undeclared(method, arguments);
  }

  @Override
  protected final SQLException cannotUnwrap(Class<?> type) {
    return unsupported("Unwrapping to " + type.getName());
  }

  static SQLException unsupported(String what) {
    return Problem.NOT_SUPPORTED.exception(what + " is not supported by the thin driver.");
  }

  static int notNegative(int value, String what) throws SQLException {
    if (value < 0) {
      throw Problem.INVALID_ARGUMENT.exception("The " + what + " cannot be negative.");
    }
    return value;
  }

  /** The element at a position that counts from one. */
  static <T> T at(List<T> list, int position) throws SQLException {
    if (position < 1 || position > list.size()) {
      throw Problem.INVALID_ARGUMENT.exception(
          "The index " + position + " is not between 1 and " + list.size() + ".");
    }
    return list.get(position - 1);
  }
}
