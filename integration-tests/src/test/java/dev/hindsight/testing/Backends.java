package dev.hindsight.testing;

import dev.hindsight.internal.session.Backend;
import java.lang.reflect.Constructor;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.jdbc.PgConnection;

/** Makes the in-process driver's own backend, which is not public, for tests below JDBC. */
public final class Backends {
  private Backends() {}

  public static Backend of(Connection direct) throws ReflectiveOperationException, SQLException {
    Constructor<?> constructor =
        Class.forName("dev.hindsight.internal.inprocess.PgjdbcBackend")
            .getDeclaredConstructor(PgConnection.class);
    constructor.setAccessible(true);
    return (Backend) constructor.newInstance(direct.unwrap(PgConnection.class));
  }
}
