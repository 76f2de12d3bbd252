package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.error.Problem;
import java.security.CodeSource;
import java.sql.Driver;
import java.sql.SQLException;

/**
 * Both drivers call into whichever pgjdbc comes first on the class path. One that is too old would
 * fail with a NoSuchMethodError, in the middle of the application's work.
 */
public final class PgjdbcVersion {
  private static final int MAJOR = 42;
  private static final int MINOR = 3;

  private PgjdbcVersion() {}

  public static void require() throws SQLException {
    Driver pgjdbc = new org.postgresql.Driver();
    int major = pgjdbc.getMajorVersion();
    int minor = pgjdbc.getMinorVersion();
    if (major < MAJOR || (major == MAJOR && minor < MINOR)) {
      CodeSource source = pgjdbc.getClass().getProtectionDomain().getCodeSource();
      throw Problem.PGJDBC_TOO_OLD.exception(
          "Hindsight needs pgjdbc %d.%d.0 or later, but the class path has %d.%d%s. Upgrade org.postgresql:postgresql, or put hindsight-jdbc.jar before it."
              .formatted(
                  MAJOR, MINOR, major, minor, source == null ? "" : " in " + source.getLocation()));
    }
  }
}
