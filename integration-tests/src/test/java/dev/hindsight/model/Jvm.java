package dev.hindsight.model;

import dev.hindsight.internal.cli.Main;
import dev.hindsight.testing.Program;
import java.io.IOException;
import java.util.List;

/** Starts the processes that the fault tests kill, on this JVM's class path. */
final class Jvm {
  private Jvm() {}

  static Program server(Endpoint.Ports ports) throws Exception {
    Program server =
        start(
            Main.class,
            List.of(
                "serve",
                "--upstream=postgresql://127.0.0.1:" + ports.postgres(),
                "--http-port=" + ports.http(),
                "--pg-port=" + ports.protocol(),
                "--drain-timeout=1ms"));
    try {
      server.awaitOutput("(is ready)");
    } catch (AssertionError e) {
      server.kill();
      throw e;
    }
    return server;
  }

  static Program start(Class<?> main, List<String> arguments) throws IOException {
    return Program.java(List.of("-XX:+UseSerialGC"), main, arguments);
  }
}
