package dev.hindsight.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.cli.shell.Format;
import dev.hindsight.internal.cli.shell.Prompt;
import dev.hindsight.internal.cli.shell.Shell;
import dev.hindsight.internal.text.SavedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "sql",
    description = {
      "Runs SQL: typed at a prompt, given with -c, or read from a file or a pipe.",
      "Exits with 0, with 1 at the first statement that fails, or with 2 if it cannot start."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  export HINDSIGHT_URL='jdbc:hindsight://127.0.0.1:8765/postgres?user=postgres'",
      "  hindsight sql",
      "  hindsight sql -c \"SELECT * FROM orders FOR SYSTEM_TIME AS OF '2026-03-01'\"",
      "  hindsight sql -f report.sql --format csv > report.csv"
    })
final class SqlCommand implements Callable<Integer> {
  private static final int MAX_SCRIPT_BYTES = 64 << 20;

  private static final class Input {
    @Option(
        names = {"-c", "--command"},
        paramLabel = "SQL",
        description = "Statements to run.")
    @Nullable String sql;

    @Option(
        names = {"-f", "--file"},
        paramLabel = "FILE",
        description = "A file of statements, in UTF-8.")
    @Nullable Path file;
  }

  @Spec private @Nullable CommandSpec spec;
  @Mixin private ConnectionOptions options = new ConnectionOptions();
  @ArgGroup private Input input = new Input();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), csv or json.")
  private Format format = Format.TABLE;

  @Override
  public Integer call() throws SQLException, IOException {
    if (input.sql == null && input.file == null && Main.hasTerminal()) {
      return interact() ? 0 : 1;
    }
    String source = input.file == null ? "standard input" : input.file.toString();
    String script = input.sql == null ? read(source) : input.sql;
    try (Connection connection = options.connect()) {
      CommandLine line = requireNonNull(spec).commandLine();
      Shell shell =
          new Shell(
              connection,
              options::connect,
              format,
              line.getOut(),
              line.getErr(),
              format == Format.CSV && Main.printsToTerminal());
      // Exiting does not stop a running statement, which could still commit.
      Thread cancel = new Thread(shell::cancel);
      Runtime.getRuntime().addShutdownHook(cancel);
      return shell.run(script, input.sql == null ? source : null) ? 0 : 1;
    }
  }

  private boolean interact() throws SQLException, IOException {
    try (Connection connection = options.connect();
        Terminal terminal = TerminalBuilder.builder().system(true).dumb(true).build()) {
      return new Prompt(
              connection,
              options::connect,
              format,
              terminal,
              Path.of(System.getProperty("user.home"), ".hindsight_history"))
          .run();
    }
  }

  private String read(String source) throws IOException {
    byte[] bytes;
    try (InputStream in = input.file == null ? System.in : Files.newInputStream(input.file)) {
      bytes = in.readNBytes(MAX_SCRIPT_BYTES + 1);
    } catch (IOException e) {
      throw new IOException(source + " cannot be read (" + e + ").", e);
    }
    if (bytes.length > MAX_SCRIPT_BYTES) {
      throw new IOException(source + " is over 64 MB. Split it into smaller files.");
    }
    try {
      return SavedText.charset(bytes)
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes))
          .toString()
          .replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new IOException(source + " is not text in UTF-8. Save it as UTF-8.", e);
    }
  }
}
