package dev.hindsight.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.config.ServerSettings;
import dev.hindsight.internal.config.Sources;
import dev.hindsight.testing.Cli;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.TestServer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

@Timeout(60)
class ServeSettingsTest {
  @TempDir private Path folder;

  @Test
  void aFlagBeatsTheEnvironmentWhichBeatsTheFile() throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("h.yaml"), "http-port: 1\npool-size: 1\nmax-pools: 1\ndata-dir: data\n");
    CommandLine line = new CommandLine(ServerSettings.class);
    ServerSettings settings = line.getCommand();
    List<String> warnings =
        Sources.complete(
            settings,
            line.parseArgs("--http-port=3"),
            Map.of(
                "HINDSIGHT_CONFIG",
                file.toString(),
                "HINDSIGHT_HTTP_PORT",
                "2",
                "HINDSIGHT_POOL_SIZE",
                "2",
                "HINDSIGHT_POOLSIZE",
                "9"));
    assertThat(
            List.of(
                settings.httpPort(),
                settings.poolSize(),
                settings.maxPools(),
                settings.maxConnections()))
        .containsExactly(3, 2, 1, 100);
    assertThat(settings.dataDir()).isEqualTo(folder.resolve("data"));
    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("HINDSIGHT_POOLSIZE", "HINDSIGHT_POOL_SIZE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileIsReadAsPeopleSaveIt(String charset) throws Exception {
    String text =
        "\uFEFF---\r\n# é\r\nHTTP_PORT : \"9000\"  \r\nallow-plaintext: True\r\npool-wait:\u00A0&t 2 s\r\nidle-timeout: *t";
    Path file = Files.writeString(folder.resolve("h.yaml"), text, Charset.forName(charset));
    assertThat(Cli.run("serve", "--check", "--config", file.toString()).out())
        .contains("http-port: 9000\n", "allow-plaintext: true\n", "idle-timeout: 2s\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      htp-port: 1                         | line 2: "htp-port" is not a setting. The nearest is http-port
      http-port: 70000                    | line 2: http-port: expected a number from 0 to 65535
      pool-wait: 5                        | such as 30s
      pool-wait:                          | pool-wait has no value
      pool-size: 2                        | line 2: pool-size is set twice
      http-port: [1]                      | line 2: expected lines such as
      http-port: 1: 2                     | line 2: this is not YAML
      upstream: postgresql://u:secret@h/d | without a user, password or database
      upstream: postgresql://h?ssl=secret | sslmode=
      snapshot-url: postgres://u:secret@h | line 2: snapshot-url: expected jdbc:hindsight:
      snapshot-every: 10m                 | --snapshot-every and --snapshot-url go together
      """)
  void aMistakeInTheFileIsNamedWithItsLine(String line, String message) throws Exception {
    Path file = Files.writeString(folder.resolve("h.yaml"), "pool-size: 1\n" + line);
    assertRefused(message, "--config", file.toString());
  }

  @Test
  void anotherEncodingMattersInAValueButNotInAComment() throws Exception {
    Path file = Files.writeString(folder.resolve("h.yaml"), "# café\npool-size: 7\n", ISO_8859_1);
    assertThat(Cli.run("serve", "--check", "--config", file.toString()).out())
        .contains("pool-size: 7\n");
    Files.writeString(file, "# café\ndata-dir: données\n", ISO_8859_1);
    assertRefused("line 2: this is not UTF-8", "--check", "--config", file.toString());
  }

  @Test
  void theLoginUrlIsPrintedWithoutItsPassword() {
    String url = "jdbc:hindsight:postgresql://127.0.0.1/shop";
    assertThat(
            Cli.run(
                    "serve",
                    "--check",
                    "--snapshot-every=10m",
                    "--snapshot-url=" + url + "?password=secret")
                .out())
        .contains("snapshot-every: 10m\n", "snapshot-url: " + url + "\n");
  }

  @Test
  void aMissingOrHugeFile() throws Exception {
    assertRefused("cannot be read", "--config", folder.resolve("none.yaml").toString());
    assertRefused(
        "too large",
        "--config",
        Files.writeString(folder.resolve("h.yaml"), "#".repeat(70_000)).toString());
  }

  @Test
  void aMistypedFlag() {
    assertRefused("--http-port", "--http-prot", "1");
    assertRefused("'--max-request': expected a size", "--max-request", "lots");
  }

  @Test
  void anAddressBeyondLoopbackNeedsTlsOrToBeToldSo() {
    String[] wide = {"--check", "--bind=0.0.0.0", "--upstream=postgresql://127.0.0.1"};
    assertRefused("--allow-plaintext", wide);
    assertThat(Cli.run("serve", wide[0], wide[1], wide[2], "--allow-plaintext").code()).isZero();
    assertRefused("asks for no password", wide[0], wide[1], "--allow-plaintext");
    assertRefused("needs both", "--check", "--tls-cert=a.pem");
    assertThat(Cli.run("serve", "--check").out()).contains("bind: 127.0.0.1\n");
  }

  @Test
  void aPortInUse() {
    int port = TestServer.shared().port();
    assertRefused(
        "Cannot listen on 127.0.0.1:" + port,
        "--upstream=postgresql://127.0.0.1:" + Postgres.port(),
        "--pg-port=0",
        "--http-port=" + port);
  }

  @Test
  void aDataFolderThatHoldsOtherFiles() throws Exception {
    Files.writeString(folder.resolve("notes.txt"), "mine");
    assertRefused("holds other files", "--data-dir", folder.toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"serve", "sql"})
  void helpHasExamples(String command) {
    assertThat(Cli.run(command, "--help").out())
        .contains("Examples:\n", "  hindsight " + command + " -");
    assertThat(Cli.run("--help").out()).contains("Examples:\n", "  " + command + " ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"snapshot", "verify", "log", "dbt", "dbt import"})
  void helpOfTheHistoryCommandsHasExamples(String command) {
    assertThat(Cli.run((command + " --help").split(" ", -1)).out())
        .contains("Examples:\n", "  hindsight " + command + " ");
  }

  private static void assertRefused(String message, String... flags) {
    Program.Result result =
        Cli.run(Stream.concat(Stream.of("serve"), Stream.of(flags)).toArray(String[]::new));
    assertThat(result.err()).contains(message).doesNotContain("\tat ", "secret");
    assertThat(result.code()).isEqualTo(2);
  }
}
