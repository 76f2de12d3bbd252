package dev.hindsight.model;

/** The front ends, for tests that run their own servers or put a {@link Cable} in the way. */
enum Endpoint {
  IN_PROCESS("jdbc:hindsight:postgresql://127.0.0.1:%d/%s"),
  THIN("jdbc:hindsight://127.0.0.1:%d/%s"),
  PROTOCOL("jdbc:postgresql://127.0.0.1:%d/%s");

  /** Where PostgreSQL and a server in front of it listen. */
  record Ports(int postgres, int http, int protocol) {}

  private final String url;

  Endpoint(String url) {
    this.url = url;
  }

  /** The port that its clients connect to. */
  int port(Ports ports) {
    return switch (this) {
      case IN_PROCESS -> ports.postgres();
      case THIN -> ports.http();
      case PROTOCOL -> ports.protocol();
    };
  }

  String url(Ports ports, String database) {
    return url(port(ports), database);
  }

  String url(int port, String database) {
    return url.formatted(port, database);
  }
}
