package dev.hindsight.internal.thin;

import dev.hindsight.internal.thin.message.ClientProperty;
import dev.hindsight.internal.thin.transport.ThinUrl;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Opens {@code jdbc:hindsight://} connections. */
public final class ThinDriver {
  private ThinDriver() {}

  public static boolean accepts(String url) {
    return url.startsWith(ThinUrl.PREFIX);
  }

  public static Connection connect(String url, Properties properties) throws SQLException {
    return new ThinConnection(ThinUrl.parse(url, properties)).as(Connection.class);
  }

  public static DriverPropertyInfo[] properties(Properties given) {
    Map<String, String> descriptions = new TreeMap<>(ThinUrl.LOCAL_PROPERTIES);
    for (ClientProperty property : ClientProperty.values()) {
      descriptions.put(property.key(), property.description());
    }
    List<DriverPropertyInfo> all = new ArrayList<>();
    descriptions.forEach(
        (name, description) -> {
          DriverPropertyInfo info = new DriverPropertyInfo(name, given.getProperty(name));
          info.description = description;
          info.required = name.equals(ClientProperty.USER.key());
          all.add(info);
        });
    return all.toArray(DriverPropertyInfo[]::new);
  }
}
