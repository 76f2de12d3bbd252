package dev.hindsight.internal.config;

import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.pooler.PoolMode;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/**
 * The PostgreSQL server behind Hindsight.
 *
 * @param tls pgjdbc's properties for TLS between Hindsight and PostgreSQL
 */
public record Upstream(String host, int port, Map<String, String> tls, PoolMode poolMode) {
  private static final Pattern FORM =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(\\[[0-9A-Fa-f:.]+]|[\\w.-]+)(?::(\\d{1,5}))?/?(?:\\?(.+))?");

  private static final Pattern PROPERTY =
      Pattern.compile(
          "sslmode=(?:disable|allow|prefer|require|verify-ca|verify-full)|sslrootcert=.+|poolMode=(?:auto|session|transaction)");

  /** Its errors never repeat the text, which may hold a password. */
  static Upstream parse(String text) {
    Matcher parts = FORM.matcher(text);
    int port = parts.matches() ? Integer.parseInt(requireNonNullElse(parts.group(2), "5432")) : 0;
    if (port < 1 || port > 65_535) {
      throw new TypeConversionException(
          "expected postgresql://host:port, without a user, password or database: each client gives its own");
    }
    Map<String, String> tls = new TreeMap<>();
    for (String pair : parts.group(3) == null ? new String[0] : parts.group(3).split("&", -1)) {
      if (!PROPERTY.matcher(pair).matches()) {
        throw new TypeConversionException(
            "expected only sslrootcert=FILE, poolMode=auto, session or transaction, and sslmode=disable, allow, prefer, require, verify-ca or verify-full after the ?");
      }
      String[] sides = pair.split("=", 2);
      tls.put(sides[0], sides[1]);
    }
    PoolMode mode =
        Optional.ofNullable(tls.remove(PoolMode.PROPERTY))
            .flatMap(PoolMode::named)
            .orElse(PoolMode.AUTO);
    return new Upstream(parts.group(1), port, tls, mode);
  }

  @Override
  public String toString() {
    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    tls.forEach((name, value) -> query.add(name + "=" + value));
    if (poolMode != PoolMode.AUTO) {
      query.add(PoolMode.PROPERTY + "=" + poolMode);
    }
    return "postgresql://" + host + ":" + port + query;
  }
}
