package dev.hindsight.internal.cli.log;

import dev.hindsight.internal.error.HindsightException;
import java.io.PrintWriter;

/** Prints events the way that git log -p prints commits. */
public final class TimelinePrinter {
  private static final String BOLD = "1";
  private static final String RED = "31";
  private static final String GREEN = "32";
  private static final String YELLOW = "33";
  private static final String CYAN = "36";

  private final RowTimeline story;
  private final PrintWriter out;
  private final boolean colour;
  private long printed;

  public TimelinePrinter(RowTimeline story, PrintWriter out, boolean colour) {
    this.story = story;
    this.out = out;
    this.colour = colour;
  }

  /** Returns how many events have been printed. */
  public long print(RowEvent event) {
    if (printed == 0) {
      out.println(paint(BOLD, story.subject()) + plain(", times in " + story.zone()));
    }
    String what =
        switch (event.kind()) {
          case FIRST -> paint(GREEN, "first recorded");
          case UPDATED -> "updated";
          case DELETED -> paint(RED, "deleted");
          case REVIVED -> paint(GREEN, "inserted again");
        };
    out.println();
    out.println(
        paint(YELLOW, event.time())
            + "  "
            + what
            + event.author().map(author -> " by " + paint(CYAN, author)).orElse(""));
    for (RowEvent.Change change : event.changes()) {
      out.println(
          "    "
              + plain(change.column())
              + ": "
              + change.before().map(value -> paint(RED, value) + " -> ").orElse("")
              + paint(GREEN, change.after()));
    }
    return ++printed;
  }

  private String paint(String style, String text) {
    return colour ? "\u001b[" + style + "m" + plain(text) + "\u001b[0m" : plain(text);
  }

  private static String plain(String text) {
    return HindsightException.printable(text);
  }
}
