package dev.hindsight.internal.cli.shell;

import dev.hindsight.internal.client.LoadProgress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Locale;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;

/** The interactive loop, with editing, history and completion. */
public final class Prompt {
  private static final String HELP =
      """
      End a statement with a semicolon. Tab completes, Ctrl-R searches history, Ctrl-C cancels.
        \\d                      list tables and views
        \\d NAME                 list a table's columns
        \\format table|csv|json  choose how rows are printed
        \\q                      quit
      Time travel: SELECT * FROM t FOR SYSTEM_TIME AS OF now() - interval '1 hour';
      """;

  private static final String TABLES =
      """
      SELECT table_schema AS schema, table_name AS name, lower(table_type) AS type
      FROM information_schema.tables
      WHERE table_schema NOT IN ('pg_catalog', 'information_schema', 'hindsight')
      ORDER BY 1, 2
      """;

  private static final String COLUMNS =
      """
      SELECT attname AS column, pg_catalog.format_type(atttypid, atttypmod) AS type, NOT attnotnull AS nullable
      FROM pg_catalog.pg_attribute
      WHERE attrelid = CAST(? AS pg_catalog.regclass) AND attnum > 0 AND NOT attisdropped
      ORDER BY attnum
      """;

  private final Connection connection;
  private final Shell shell;
  private final LineReader reader;

  public Prompt(
      Connection connection,
      LoadProgress.Connector another,
      Format format,
      Terminal terminal,
      Path history) {
    this.connection = connection;
    shell = new Shell(connection, another, format, terminal.writer(), terminal.writer(), true);
    terminal.handle(Terminal.Signal.INT, signal -> shell.cancel());
    reader =
        LineReaderBuilder.builder()
            .terminal(terminal)
            .parser(new LineParser())
            .completer(new NameCompleter(connection))
            .history(new HistoryWithoutPasswords())
            .variable(LineReader.HISTORY_FILE, isPrivate(history) ? history : null)
            .variable(LineReader.SECONDARY_PROMPT_PATTERN, "        -> ")
            // In SQL, neither ! nor a backslash is the shell's to expand.
            .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
            .build();
  }

  /** Runs until the user leaves, and tells whether the connection lasted. */
  public boolean run() throws SQLException {
    shell.report("Type \\? for help.");
    while (!connection.isClosed()) {
      try {
        String line = reader.readLine("hindsight> ").strip();
        if (line.matches("(\\\\q|quit|exit);?")) {
          return true;
        } else if (isCommand(line)) {
          command(line.replaceFirst(";$", "").split("\\s+", 2));
        } else {
          shell.run(line, null);
        }
      } catch (UserInterruptException e) {
        // Ctrl-C drops what was typed.
      } catch (EndOfFileException e) {
        return true;
      }
    }
    return false;
  }

  static boolean isCommand(String line) {
    return line.strip().matches("(?s)\\\\.*|(quit|exit|help);?");
  }

  private void command(String[] words) {
    try {
      if (words[0].equals("\\d")) {
        describe(words);
      } else if (words[0].equals("\\format")
          && words.length == 2
          && words[1].matches("table|csv|json")) {
        shell.setFormat(Format.valueOf(words[1].toUpperCase(Locale.ROOT)));
      } else {
        shell.report(HELP);
      }
    } catch (SQLException | IOException e) {
      shell.report(e.getMessage());
    }
  }

  private void describe(String[] words) throws SQLException, IOException {
    try (PreparedStatement query =
        connection.prepareStatement(words.length == 1 ? TABLES : COLUMNS)) {
      if (words.length > 1) {
        query.setString(1, words[1]);
      }
      shell.print(query.executeQuery());
    }
  }

  /**
   * Makes the file for its owner alone, since statements hold data. If that fails, none is kept.
   */
  private static boolean isPrivate(Path history) {
    try {
      if (!Files.exists(history)
          && history.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.createFile(
            history,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private static final class HistoryWithoutPasswords extends DefaultHistory {
    @Override
    public void add(Instant time, String line) {
      if (!line.toLowerCase(Locale.ROOT).contains("password")) {
        super.add(time, line);
      }
    }
  }
}
