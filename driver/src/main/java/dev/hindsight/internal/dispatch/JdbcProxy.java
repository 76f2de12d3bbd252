package dev.hindsight.internal.dispatch;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.hindsight.internal.error.Rethrown;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The object behind a JDK proxy, which is what the application holds. A subclass's public methods
 * implement the interfaces' methods of the same signature, and it decides what becomes of the rest.
 * A public method that implements nothing makes the constructor fail, so that a misspelt name
 * cannot go unnoticed.
 */
public abstract class JdbcProxy {
  private static final Object[] NO_ARGUMENTS = {};

  private final Object proxy;

  protected JdbcProxy(Class<?>... interfaces) {
    Handler handler = new Handler(MethodTable.of(getClass(), List.of(interfaces)));
    proxy = Proxy.newProxyInstance(JdbcProxy.class.getClassLoader(), interfaces, handler);
  }

  /** The object that the application holds. */
  public final <T> T as(Class<T> type) {
    return type.cast(proxy);
  }

  public final boolean isWrapperFor(@Nullable Class<?> type) {
    return type != null && type.isInstance(proxy);
  }

  /** Only ever gives the proxy itself. */
  public final <T> T unwrap(Class<T> type) throws SQLException {
    if (!isWrapperFor(type)) {
      throw cannotUnwrap(type);
    }
    return as(type);
  }

  protected abstract SQLException cannotUnwrap(Class<?> type);

  /** Runs one of this object's public methods. */
  protected abstract @Nullable Object callDeclared(Method own, @Nullable Object[] arguments)
      throws SQLException;

  /** Answers a method of the interfaces that this object does not declare. */
  protected abstract @Nullable Object callUndeclared(Method method, @Nullable Object[] arguments)
      throws SQLException;

  /** The object behind the value, if the value is one of these proxies. */
  protected static @Nullable JdbcProxy behind(@Nullable Object value) {
    return value instanceof Proxy && Proxy.getInvocationHandler(value) instanceof Handler handler
        ? handler.owner()
        : null;
  }

  /** Calls a method, and throws what it throws. */
  protected static @Nullable Object call(Object target, Method method, @Nullable Object[] arguments)
      throws SQLException {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw rethrow(requireNonNull(e.getCause()));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs the default that a method has in its interface. */
  protected final @Nullable Object callDefault(Method method, @Nullable Object[] arguments)
      throws SQLException {
    try {
      return InvocationHandler.invokeDefault(proxy, method, arguments);
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  private static SQLException rethrow(Throwable error) {
    Throwables.throwIfUnchecked(error);
    return Rethrown.asSqlException(error);
  }

  private final class Handler implements InvocationHandler {
    private final MethodTable methods;

    Handler(MethodTable methods) {
      this.methods = methods;
    }

    JdbcProxy owner() {
      return JdbcProxy.this;
    }

    @Override
    public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] given)
        throws SQLException {
      @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
      if (method.getDeclaringClass() == Object.class) {
        return switch (method.getName()) {
          case "equals" -> self == arguments[0];
          case "hashCode" -> System.identityHashCode(self);
          default -> owner().toString();
        };
      }
      Method own = methods.implementationOf(method);
      return own == null ? callUndeclared(method, arguments) : callDeclared(own, arguments);
    }
  }
}
