package dev.hindsight.internal.http.session;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.ThinRequest;
import java.lang.reflect.Method;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls a method of DatabaseMetaData by name. */
final class MetadataCall {
  /** Those that return plain data, keyed by name and arity. getURL would show the upstream's. */
  private static final Map<String, Method> METHODS =
      Stream.of(DatabaseMetaData.class.getDeclaredMethods())
          .filter(method -> !method.getName().equals("getURL"))
          .filter(
              method ->
                  method.getReturnType().isPrimitive()
                      || method.getReturnType() == String.class
                      || method.getReturnType() == ResultSet.class)
          .collect(
              Collectors.toUnmodifiableMap(
                  method -> method.getName() + "/" + method.getParameterCount(), method -> method));

  private MetadataCall() {}

  static @Nullable Object invoke(DatabaseMetaData metadata, ThinRequest.CallMetadata call)
      throws SQLException {
    Method method = METHODS.get(call.method() + "/" + call.arguments().size());
    if (method == null) {
      throw Problem.NOT_SUPPORTED.exception(
          "DatabaseMetaData." + call.method() + " is not supported by the server.");
    }
    try {
      @Nullable Object[] arguments = call.arguments().toArray();
      for (int i = 0; i < arguments.length; i++) {
        if (arguments[i] instanceof List<?> list) {
          arguments[i] =
              method.getParameterTypes()[i] == int[].class
                  ? list.stream().mapToInt(Integer.class::cast).toArray()
                  : list.toArray(new String[0]);
        }
      }
      return method.invoke(metadata, arguments);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw e.getCause() instanceof SQLException cause
          ? cause
          : Problem.INVALID_ARGUMENT.exception(
              "DatabaseMetaData." + call.method() + " cannot take these arguments.", e);
    }
  }
}
