package dev.hindsight.internal.dispatch;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The client info that names the actor, as both drivers read it. */
public final class ClientUser {
  /** JDBC's name for the user on whose behalf the application works. */
  public static final String NAME = "ClientUser";

  private static final String SETTING = "hindsight.actor";

  /** Enough for the proxy's own frames, and for a few wrappers between it and the pool. */
  private static final int FRAMES = 24;

  private ClientUser() {}

  public static boolean isNamed(@Nullable String name) {
    return name != null
        && (Ascii.equalsIgnoreCase(name, NAME) || Ascii.equalsIgnoreCase(name, SETTING));
  }

  /** The actor among a connection's whole client info; empty if there is none. */
  public static String in(Properties info) {
    return info.stringPropertyNames().stream()
        .filter(ClientUser::isNamed)
        .sorted()
        .findFirst()
        .map(name -> requireNonNullElse(info.getProperty(name), ""))
        .orElse("");
  }

  /**
   * Whether HikariCP is taking the connection back. By default it neither resets client info nor
   * calls endRequest, and the only call that it always makes is clearWarnings. Anyone may call that
   * in the middle of a request, so the caller must tell them apart.
   */
  public static boolean isReturningToPool() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(FRAMES)
                    .anyMatch(
                        frame ->
                            frame.getClassName().endsWith(".hikari.pool.ProxyConnection")
                                && frame.getMethodName().equals("close")));
  }
}
