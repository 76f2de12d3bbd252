package dev.hindsight.testing;

/** The ways in which a client reaches PostgreSQL through Hindsight. */
public enum FrontEnd {
  IN_PROCESS {
    @Override
    public String url(String database) {
      return "jdbc:hindsight:postgresql://127.0.0.1:" + Postgres.port() + "/" + database;
    }
  },
  THIN {
    @Override
    public String url(String database) {
      return TestServer.shared().url(database);
    }
  },
  /** Plain pgjdbc on the protocol port. */
  EXTENDED_PROTOCOL {
    @Override
    public String url(String database) {
      return TestServer.shared().pgUrl(database);
    }
  },
  SIMPLE_PROTOCOL {
    @Override
    public String url(String database) {
      return TestServer.shared().pgUrl(database) + "?preferQueryMode=simple";
    }
  };

  public abstract String url(String database);
}
