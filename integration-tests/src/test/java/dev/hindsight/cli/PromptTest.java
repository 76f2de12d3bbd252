package dev.hindsight.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.cli.shell.Format;
import dev.hindsight.internal.cli.shell.Prompt;
import dev.hindsight.testing.Await;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.Threads;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.jline.terminal.Size;
import org.jline.terminal.impl.LineDisciplineTerminal;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Types at the prompt, through a terminal of JLine's that needs no device. */
@Timeout(60)
class PromptTest {
  private static final String UP = "\u001bOA";

  @AutoClose private final TestDatabase database = new TestDatabase();
  @TempDir private Path folder;

  private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
  private LineDisciplineTerminal terminal;
  private Future<Boolean> prompt;

  @Test
  void itCompletesEditsRemembersAndCancels() throws Exception {
    Connection observer = database.direct();
    Sql.run(
        observer, "CREATE TABLE invoices (amount_due int)", "INSERT INTO invoices VALUES (4100)");
    start();
    type("sel\tamount_\t+ 100 FROM invo\t\r;\r", "4200");
    type("SELECT 'a;\rb!' || 7 * 3x\b;\r", "b!21");
    type("SELECT 1 / 0;\r", "division by zero");
    type("\\format json\r", "format json");
    type("\\d invoices\r", "\"type\": \"integer\"");
    terminal.processInputBytes("SELECT pg_sleep(600);\r".getBytes(UTF_8));
    Await.waitEvent(observer, "PgSleep");
    type("\3", "57014");
    type("SELECT 111 * 3;\r", "333");
    type("SELECT 222 * 3 AS password;\r", "666");
    quit();
    assertThat(folder.resolve("history")).content().contains("111 * 3").doesNotContain("password");

    start();
    type(UP + UP + "\r", "333");
    quit();
  }

  private void start() throws Exception {
    terminal = new LineDisciplineTerminal("test", "xterm", screen, UTF_8);
    terminal.setSize(new Size(120, 40));
    screen.reset();
    prompt =
        Threads.inBackground(
            new Prompt(
                    database.connect(FrontEnd.THIN),
                    () -> database.connect(FrontEnd.THIN),
                    Format.TABLE,
                    terminal,
                    folder.resolve("history"))
                ::run);
    type("", "");
  }

  /** Types, and waits for the answer and the prompt after it. */
  private void type(String keys, String answer) throws Exception {
    if (!keys.isEmpty()) {
      screen.reset();
    }
    terminal.processInputBytes(keys.getBytes(UTF_8));
    try {
      Await.until(
          "the screen shows " + answer,
          () ->
              screen.toString(UTF_8).matches("(?s).*" + Pattern.quote(answer) + ".*hindsight> .*"));
    } catch (AssertionError e) {
      throw new AssertionError(screen.toString(UTF_8), e);
    }
  }

  private void quit() throws Exception {
    terminal.processInputBytes("\\q\r".getBytes(UTF_8));
    assertThat(prompt.get()).isTrue();
    terminal.close();
  }
}
