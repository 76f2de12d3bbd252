package dev.hindsight.internal.thin;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.thin.values.ParameterValues;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The part of a JDBC object that does something. A subclass declares, as public methods with JDBC's
 * signatures, those that it supports; the proxy that applications get refuses the hundreds of
 * others with SQLFeatureNotSupportedException.
 */
abstract class Facade {
  /** What may be called on a closed object. */
  private static final Set<String> ALWAYS =
      Set.of(
          "close",
          "isClosed",
          "isValid",
          "abort",
          "cancel",
          "unwrap",
          "isWrapperFor",
          "setClientInfo");

  /** Methods whose default in JDBC's interfaces is right. */
  private static final Set<String> DEFAULTS =
      Set.of(
          "beginRequest",
          "endRequest",
          "enquoteIdentifier",
          "enquoteLiteral",
          "enquoteNCharLiteral",
          "isSimpleIdentifier");

  private static final ClassValue<Map<Method, Route>> ROUTES =
      new ClassValue<>() {
        @Override
        protected Map<Method, Route> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  /**
   * Where a JDBC method leads.
   *
   * @param byLabel whether the target takes a column's number where the caller gave its label
   */
  private record Route(@Nullable Method target, boolean byLabel, boolean needsOpen) {}

  private final Object proxy;

  Facade(Class<?>... interfaces) {
    proxy = Proxy.newProxyInstance(Facade.class.getClassLoader(), interfaces, this::dispatch);
  }

  /** The object that applications see. */
  final <T> T as(Class<T> type) {
    return type.cast(proxy);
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

  /** The number of the column with this label. */
  int columnNumber(String label) throws SQLException {
    throw unsupported("Naming a parameter");
  }

  public final boolean isWrapperFor(Class<?> type) {
    return type.isInstance(proxy);
  }

  public final <T> T unwrap(Class<T> type) throws SQLException {
    if (!isWrapperFor(type)) {
      throw unsupported("Unwrapping to " + type.getName());
    }
    return as(type);
  }

  static SQLException unsupported(String what) {
    return new SQLFeatureNotSupportedException(
        what + " is not supported by the thin driver.", "0A000");
  }

  static int notNegative(int value, String what) throws SQLException {
    if (value < 0) {
      throw new SQLException("The " + what + " cannot be negative.", "22023");
    }
    return value;
  }

  /** The element at a position that counts from one. */
  static <T> T at(List<T> list, int position) throws SQLException {
    if (position < 1 || position > list.size()) {
      throw new SQLException(
          "The index " + position + " is not between 1 and " + list.size() + ".", "22023");
    }
    return list.get(position - 1);
  }

  private @Nullable Object dispatch(Object self, Method method, Object @Nullable [] given)
      throws Throwable {
    Object[] arguments = given == null ? new Object[0] : given;
    if (method.getDeclaringClass() == Object.class) {
      return method.getName().equals("equals") ? self == arguments[0] : method.invoke(this);
    }
    Route route = ROUTES.get(getClass()).computeIfAbsent(method, this::route);
    if (route.needsOpen()) {
      checkOpen();
    }
    Method target = route.target();
    if (target == null) {
      return DEFAULTS.contains(method.getName())
          ? InvocationHandler.invokeDefault(self, method, arguments)
          : undeclared(method, arguments);
    }
    if (route.byLabel()) {
      arguments[0] = columnNumber((String) arguments[0]);
    }
    try {
      return target.invoke(this, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private Route route(Method method) {
    boolean needsOpen = !ALWAYS.contains(method.getName());
    Class<?>[] types = method.getParameterTypes();
    Method target = find(method.getName(), types);
    if (target == null
        && types.length > 0
        && types[0] == String.class
        && method.getName().startsWith("get")) {
      types[0] = int.class;
      return new Route(find(method.getName(), types), true, needsOpen);
    }
    return new Route(target, false, needsOpen);
  }

  private @Nullable Method find(String name, Class<?>[] types) {
    try {
      return getClass().getMethod(name, types);
    } catch (NoSuchMethodException e) {
      return null;
    }
  }
}
