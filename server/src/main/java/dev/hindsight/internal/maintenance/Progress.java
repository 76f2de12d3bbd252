package dev.hindsight.internal.maintenance;

import com.google.common.base.Ascii;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Name;
import java.io.PrintWriter;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;

/**
 * One line on a terminal that tells which table is being worked on, and for how long. Thread-safe.
 */
public final class Progress implements AutoCloseable {
  private static final String ERASE_LINE = "\r\u001b[K";

  /** A line that wraps could not be erased. */
  private static final int MAX_NAME = 50;

  private final PrintWriter out;
  private final boolean shown;
  private final Timer timer = new Timer("progress", true);
  private int total;
  private int done;
  private String label = "";
  private long started;

  public Progress(PrintWriter out, boolean shown) {
    this.out = out;
    this.shown = shown;
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            draw();
          }
        },
        1000,
        1000);
  }

  public synchronized void expect(int tables) {
    total = tables;
  }

  public synchronized void start(Name table) {
    String name = Ascii.truncate(HindsightException.printable(table.toString()), MAX_NAME, "...");
    label = "[" + ++done + "/" + total + "] " + name;
    started = System.nanoTime();
    draw();
  }

  /** Makes way for other output, until the next table starts. */
  public synchronized void clear() {
    if (shown && !label.isEmpty()) {
      out.print(ERASE_LINE);
      out.flush();
    }
    label = "";
  }

  @Override
  public void close() {
    timer.cancel();
    clear();
  }

  private synchronized void draw() {
    if (shown && !label.isEmpty()) {
      out.print(
          ERASE_LINE
              + label
              + " "
              + TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started)
              + "s");
      out.flush();
    }
  }
}
