package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.error.Problem;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Wrapper;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Stands in front of one of pgjdbc's objects. A subclass's public methods replace the interface's
 * methods of the same signature, and every other method is forwarded. A public method that replaces
 * nothing is an error, so a misspelt name cannot leave a way directly open.
 */
abstract class JdbcWrapper {
  private record Shape(Class<?> front, List<Class<?>> interfaces) {}

  private static final Map<Shape, Map<Method, Method>> REPLACEMENTS = new ConcurrentHashMap<>();
  private static final Object[] NO_ARGUMENTS = {};

  private final Object target;
  private final Object proxy;

  JdbcWrapper(Object target, Class<?>... interfaces) {
    this.target = target;
    Map<Method, Method> replacements =
        REPLACEMENTS.computeIfAbsent(
            new Shape(getClass(), List.of(interfaces)), JdbcWrapper::match);
    this.proxy =
        Proxy.newProxyInstance(
            JdbcWrapper.class.getClassLoader(), interfaces, new Handler(replacements));
  }

  /** What the client holds. */
  final <T> T as(Class<T> type) {
    return type.cast(proxy);
  }

  /** Handles a method that is not replaced. */
  @Nullable Object forward(Method method, @Nullable Object[] arguments) throws SQLException {
    return seal(invoke(target, method, arguments));
  }

  /** Puts a front before a returned value that leads back to pgjdbc's connection. */
  abstract @Nullable Object seal(@Nullable Object value) throws SQLException;

  /** Calls one of pgjdbc's objects, and hands it its own objects where the client gave fronts. */
  static @Nullable Object invoke(Object target, Method method, @Nullable Object[] arguments)
      throws SQLException {
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof Proxy given
          && Proxy.getInvocationHandler(given) instanceof Handler handler) {
        arguments[i] = handler.target();
      }
    }
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof SQLException cause) {
        throw cause;
      }
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      if (e.getCause() instanceof Error cause) {
        throw cause;
      }
      throw new SQLException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Map<Method, Method> match(Shape shape) {
    Map<Method, Method> replacements = new HashMap<>();
    for (Method own : shape.front().getMethods()) {
      if (own.getDeclaringClass() == Object.class
          || own.isBridge()
          || Modifier.isStatic(own.getModifiers())) {
        continue;
      }
      own.setAccessible(true);
      int before = replacements.size();
      shape.interfaces().stream()
          .flatMap(type -> Arrays.stream(type.getMethods()))
          .filter(method -> method.getName().equals(own.getName()))
          .filter(method -> Arrays.equals(method.getParameterTypes(), own.getParameterTypes()))
          .forEach(method -> replacements.put(method, own));
      if (replacements.size() == before) {
        throw new IllegalStateException(own + " replaces no method of " + shape.interfaces());
      }
    }
    return replacements;
  }

  private final class Handler implements InvocationHandler {
    private final Map<Method, Method> replacements;

    Handler(Map<Method, Method> replacements) {
      this.replacements = replacements;
    }

    Object target() {
      return target;
    }

    @Override
    public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] given)
        throws SQLException {
      @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
      Class<?> declarer = method.getDeclaringClass();
      if (declarer == Object.class) {
        return switch (method.getName()) {
          case "equals" -> self == arguments[0];
          case "hashCode" -> System.identityHashCode(self);
          default -> target.toString();
        };
      }
      if (declarer == Wrapper.class) {
        return unwrap(self, method, (Class<?>) arguments[0]);
      }
      Method replacement = replacements.get(method);
      return replacement == null
          ? forward(method, arguments)
          : JdbcWrapper.invoke(JdbcWrapper.this, replacement, arguments);
    }

    /** Only ever gives the front itself. */
    private Object unwrap(Object self, Method method, @Nullable Class<?> type) throws SQLException {
      boolean wraps = type != null && type.isInstance(self);
      if (method.getReturnType() == boolean.class) {
        return wraps;
      }
      if (!wraps) {
        throw Problem.NOT_SUPPORTED.because(
            "cannot unwrap to " + type + ": writes through it would not be recorded",
            "Unwrap to org.postgresql.PGConnection, PGStatement or PGResultSetMetaData.");
      }
      return self;
    }
  }
}
