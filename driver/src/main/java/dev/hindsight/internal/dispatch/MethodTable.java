package dev.hindsight.internal.dispatch;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Which public method of a class implements which method of its interfaces. Thread-safe. */
final class MethodTable {
  private record Key(Class<?> type, List<Class<?>> interfaces) {}

  private record Signature(String name, List<Class<?>> parameters) {
    Signature(Method method) {
      this(method.getName(), List.of(method.getParameterTypes()));
    }
  }

  private static final Map<Key, MethodTable> TABLES = new ConcurrentHashMap<>();

  private final Map<Signature, Method> declared = new HashMap<>();

  /**
   * Every read of a cell looks here. A proxy always passes the same Method object, so with that as
   * the key a lookup compares only references.
   */
  private final Map<Method, Optional<Method>> called = new ConcurrentHashMap<>();

  private MethodTable(Key key) {
    Set<Signature> known = new HashSet<>();
    for (Class<?> type : key.interfaces()) {
      List.of(type.getMethods()).forEach(method -> known.add(new Signature(method)));
    }
    Set<Signature> inherited = new HashSet<>();
    List.of(JdbcProxy.class.getMethods()).forEach(method -> inherited.add(new Signature(method)));
    for (Method own : key.type().getMethods()) {
      if (own.isBridge() || Modifier.isStatic(own.getModifiers())) {
        continue;
      }
      Signature signature = new Signature(own);
      if (known.contains(signature)) {
        own.setAccessible(true);
        declared.put(signature, own);
      } else if (!inherited.contains(signature)) {
        throw new IllegalStateException(own + " implements no method of " + key.interfaces());
      }
    }
  }

  static MethodTable of(Class<? extends JdbcProxy> type, List<Class<?>> interfaces) {
    return TABLES.computeIfAbsent(new Key(type, interfaces), MethodTable::new);
  }

  @Nullable Method implementationOf(Method method) {
    Optional<Method> own = called.get(method);
    if (own == null) {
      own = Optional.ofNullable(declared.get(new Signature(method)));
      called.put(method, own);
    }
    return own.orElse(null);
  }
}
