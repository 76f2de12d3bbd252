package dev.hindsight.internal.pooler;

import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.StrictMode;
import dev.hindsight.internal.error.HindsightException;

/**
 * A new connection's answer to {@link #QUERY}, which shows whether its login reached that backend.
 */
public record Probe(String pid, LoginSettings settings) {
  public static final String QUERY =
      """
      SELECT pg_catalog.pg_backend_pid() AS pid, COALESCE(pg_catalog.current_setting('%s', true), '') AS as_of,
             COALESCE(pg_catalog.current_setting('%s', true), '') AS strict"""
          .formatted(DatabaseFacts.AS_OF, StrictMode.SETTING);

  /** Stands for no answer. Unless the user has said otherwise it means a pooler, which is safe. */
  public static final Probe NONE = new Probe("", LoginSettings.NONE);

  /** Asking costs a round trip, and behind a pooler a wait for a backend. */
  public static boolean isNeeded(PoolMode mode, LoginSettings wanted) {
    return mode == PoolMode.AUTO || !wanted.equals(LoginSettings.NONE);
  }

  /**
   * Whether each transaction may get another backend. A pooler makes up the process id that it
   * gives at login, since it has to route cancel requests itself.
   */
  public boolean isPooled(PoolMode mode, int pidAtLogin) {
    return mode == PoolMode.AUTO
        ? !pid.equals(String.valueOf(pidAtLogin))
        : mode == PoolMode.TRANSACTION;
  }

  /** Refuses a login that would be without its settings, now or on its next backend. */
  public void require(LoginSettings wanted, boolean pooled) throws HindsightException {
    if (!wanted.asOf().isEmpty() && (pooled || !wanted.asOf().equals(settings.asOf()))) {
      throw wanted.refusal();
    }
    // Where a pooler has dropped the option, the role or the database may give the same value.
    if (!wanted.strict().isEmpty()
        && StrictMode.parse(wanted.strict())
            != StrictMode.meaning(settings.strict()).orElse(false)) {
      throw new LoginSettings("", wanted.strict()).refusal();
    }
  }
}
