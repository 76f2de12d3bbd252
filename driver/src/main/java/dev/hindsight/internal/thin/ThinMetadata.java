package dev.hindsight.internal.thin;

import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.ThinRequest;
import dev.hindsight.internal.thin.transport.ServerConnection;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Database metadata: pgjdbc's own on the server, except for what the thin driver does differently.
 */
final class ThinMetadata extends Facade {
  private final ThinConnection connection;

  /** Answers to methods without arguments, which tools ask for again and again. */
  private final Map<String, Object> constants = new ConcurrentHashMap<>();

  ThinMetadata(ThinConnection connection) {
    super(DatabaseMetaData.class);
    this.connection = connection;
  }

  @Override
  void checkOpen() {}

  public Connection getConnection() {
    return connection.as(Connection.class);
  }

  public String getURL() {
    return connection.toString();
  }

  public boolean isReadOnly() {
    return connection.isReadOnly();
  }

  public boolean supportsResultSetConcurrency(int type, int concurrency) {
    return type != ResultSet.TYPE_SCROLL_SENSITIVE && concurrency == ResultSet.CONCUR_READ_ONLY;
  }

  @Override
  @Nullable Object undeclared(Method method, @Nullable Object[] arguments) throws SQLException {
    Object known = arguments.length == 0 ? constants.get(method.getName()) : null;
    if (known != null) {
      return known;
    }
    List<@Nullable Object> sent = new ArrayList<>();
    for (Object argument : arguments) {
      if (argument instanceof String[] names) {
        sent.add(Arrays.asList(names));
      } else if (argument instanceof int[] types) {
        sent.add(Arrays.stream(types).boxed().toList());
      } else {
        sent.add(argument);
      }
    }
    ServerConnection server = connection.server();
    Object answer = server.send(new ThinRequest.CallMetadata(method.getName(), sent));
    if (answer instanceof Frame first) {
      // Tools go on to ask a metadata result for its statement, and close that.
      ThinStatement owner = new PlainStatement(connection, ResultKind.SCROLLING);
      return owner.takeResult(first);
    }
    if (answer != null && arguments.length == 0) {
      constants.put(method.getName(), answer);
    }
    return answer;
  }
}
