package dev.hindsight.regression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hindsight.regression.Comparison.Difference;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Prints the differences by kind. The arguments are the folder of the logs, and the modes. */
public final class Report {
  private static final int WIDTH = 160;
  private static final int REPLIES_SHOWN = 8;

  /** Some of these fail, and some make partitions, so a sound run tracks fewer. */
  private static final Pattern MAKES_KEYED_TABLE =
      Pattern.compile("(?is)create\\s+(unlogged\\s+)?table.*primary\\s+key");

  private Report() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    RunLog direct = RunLog.read(folder, "direct");
    RunLog again = RunLog.read(folder, "direct-again");
    List<String> summary = new ArrayList<>();
    boolean passed = true;
    for (String mode : List.of(arguments).subList(1, arguments.length)) {
      passed &= report(mode, direct, again, RunLog.read(folder, mode), summary);
    }
    summary.forEach(System.out::println);
    System.out.println(passed ? "Passed." : "FAILED.");
    System.exit(passed ? 0 : 1);
  }

  private static boolean report(
      String mode, RunLog direct, RunLog again, RunLog through, List<String> summary) {
    Map<Kind, List<String>> byKind = new EnumMap<>(Kind.class);
    Stream.of(Kind.values()).forEach(kind -> byKind.put(kind, new ArrayList<>()));
    direct
        .tests()
        .forEach(
            (test, exchanges) -> {
              for (Difference difference :
                  Comparison.of(
                      exchanges,
                      again.tests().getOrDefault(test, List.of()),
                      through.tests().getOrDefault(test, List.of()),
                      through.sharedNames())) {
                Objects.requireNonNull(byKind.get(difference.kind()))
                    .add(describe(test, difference));
              }
            });
    List<LoggedExchange> all = direct.tests().values().stream().flatMap(List::stream).toList();
    long keyed = all.stream().filter(Report::makesKeyedTable).count();
    boolean trackedEnough = through.tracked().size() * 2L >= keyed;

    summary.add(
        "%n%s: %d statements, %d tables tracked%s, %d tables read by VERIFY"
            .formatted(
                mode,
                all.size(),
                through.tracked().size(),
                trackedEnough ? "" : " (TOO FEW: the tests make " + keyed + " with a key)",
                through.verified().stream().mapToInt(Integer::intValue).sum()));
    section(
        mode,
        "Tables that ADD refused",
        through.untrackable().stream()
            .map(add -> line(add.request()) + "\n    " + line(add.replies().get(0)))
            .toList(),
        summary);
    byKind.forEach((kind, entries) -> section(mode, kind.title(), entries, summary));
    section(mode, "FINDINGS OF VERIFY", through.findings(), summary);
    return trackedEnough
        && through.findings().isEmpty()
        && byKind.getOrDefault(Kind.CHANGED, List.of()).isEmpty();
  }

  private static boolean makesKeyedTable(LoggedExchange exchange) {
    return MAKES_KEYED_TABLE.matcher(exchange.request()).lookingAt()
        && exchange.replies().contains("C CREATE TABLE");
  }

  private static void section(
      String mode, String title, List<String> entries, List<String> summary) {
    System.out.printf("%n== %s: %s (%d)%n", mode, title, entries.size());
    entries.forEach(System.out::println);
    summary.add("%6d  %s".formatted(entries.size(), title));
  }

  private static String describe(String test, Difference difference) {
    LoggedExchange direct = difference.pair().direct();
    LoggedExchange through = difference.pair().other();
    LoggedExchange either = through == null ? Objects.requireNonNull(direct) : through;
    List<String> notes = new ArrayList<>(either.refusals());
    notes.addAll(either.warnings());
    if (direct == null || through == null) {
      notes.add(direct == null ? "not sent directly" : "sent only directly");
    } else if (difference.kind() == Kind.CHANGED || difference.kind() == Kind.SIDE_EFFECT) {
      notes.addAll(onlyIn(direct, through, "- "));
      notes.addAll(onlyIn(through, direct, "+ "));
    }
    StringBuilder text = new StringBuilder(line(test + ": " + either.request()));
    notes.forEach(note -> text.append("\n    ").append(line(note)));
    return text.toString();
  }

  private static List<String> onlyIn(LoggedExchange one, LoggedExchange other, String sign) {
    List<String> replies = new ArrayList<>(Comparison.masked(one));
    Comparison.masked(other).forEach(replies::remove);
    return replies.stream().limit(REPLIES_SHOWN).map(reply -> sign + reply).toList();
  }

  private static String line(String bytes) {
    String text =
        new String(bytes.getBytes(ISO_8859_1), UTF_8).replace('\0', '|').replaceAll("\\s+", " ");
    return text.length() > WIDTH ? text.substring(0, WIDTH) + "..." : text;
  }
}
