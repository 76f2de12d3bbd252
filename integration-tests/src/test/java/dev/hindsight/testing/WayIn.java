package dev.hindsight.testing;

/** The ways in which a client reaches PostgreSQL through Hindsight. */
public enum WayIn {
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
  };

  public abstract String url(String database);
}
