package dev.hindsight.benchmark;

import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;

/** The same writes with {@code capture = 'trigger'}, as multiples of the proxy's time. */
final class CaptureModes {
  private final Map<String, Connection> connections = new LinkedHashMap<>();

  CaptureModes(Site site) throws SQLException {
    connections.put("proxy", HistoryMethod.HINDSIGHT.table(site, "by_proxy", Site.ROWS));
    connections.put("trigger, through Hindsight", withTriggers(site, "by_trigger", Site.ROWS));
    withTriggers(site, "by_trigger_directly", Site.ROWS).close();
    connections.put("trigger, directly", site.direct("by_trigger_directly"));
  }

  static Connection withTriggers(Site site, String schema, int rows) throws SQLException {
    Connection connection = HistoryMethod.HINDSIGHT.table(site, schema, rows);
    Sql.run(connection, "ALTER TABLE t SET SYSTEM VERSIONING (capture = 'trigger')");
    return connection;
  }

  void run() throws Exception {
    Workloads work = new Workloads(connections);
    work.update().run();
    work.insert().run();
    work.delete().run();
    work.transaction().run();
    work.bulkUpdate().run();
    work.batch().run();
    work.copy().run();
  }
}
