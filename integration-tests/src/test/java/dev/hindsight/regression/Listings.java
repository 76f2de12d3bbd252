package dev.hindsight.regression;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Recognises, in one test, an answer that is PostgreSQL's with Hindsight's objects added. Nothing
 * of PostgreSQL's answer may be missing, and all that is added must name such an object.
 */
final class Listings {
  /** A history, or anything with Hindsight's name in its own. */
  static final String OBJECT = "hindsight|_snapshot(?![a-z])";

  private static final Pattern MADE_FROM_QUERY =
      Pattern.compile("(?is)create (?:or replace )?(?:view|table) (\\w+) as\\b.*");
  private static final Pattern DEPENDENTS =
      Pattern.compile("M=drop cascades to \\d+ other objects\0D=");

  /**
   * A notice of the test's event trigger, whose context shows that Hindsight's own DDL fired it.
   */
  private static final Pattern REPORTS_OWN_DDL =
      Pattern.compile(
          "^N .*\0W=PL/pgSQL function (?!hindsight)[^\n]*\nSQL statement \"\\s*(CREATE|ALTER) [^\0]*\nPL/pgSQL function hindsight\\.");

  private static final Pattern COUNT = Pattern.compile("C (SELECT|INSERT 0) (\\d+)");
  private static final Splitter CELLS = Splitter.on('\0');
  private static final Pattern ORDERED = Pattern.compile("(?i)order\\s+by");

  private final Pattern object = Pattern.compile(OBJECT);
  private final Pattern listedObject;
  private String catalogs = "(from|join|,)\\s+(pg_catalog\\.|information_schema\\.|pg_)\\w+";

  /** A row can name an object of the schema hindsight without the schema, or its TOAST table. */
  Listings(Collection<String> sharedNames) {
    listedObject =
        Pattern.compile(
            Stream.concat(Stream.of("pg_toast\\w*", "[a-z_]+_\\d+(_pkey)?"), sharedNames.stream())
                .collect(joining("|", OBJECT + "|(^D |\0)(", ")(\0|$)")));
  }

  /** A view of a catalog, or a copy of one, is a catalog too. */
  void follow(String request) {
    Matcher made = MADE_FROM_QUERY.matcher(request);
    if (made.matches() && readsCatalog(request)) {
      catalogs += "|from\\s+" + made.group(1) + "\\b";
    }
  }

  boolean explains(String request, List<String> direct, List<String> through) {
    if (request.regionMatches(true, 0, "drop ", 0, 5)) {
      return withoutDependents(direct).equals(withoutDependents(through));
    }
    if (direct.equals(through.stream().filter(REPORTS_OWN_DDL.asPredicate().negate()).toList())) {
      return true;
    }
    return readsCatalog(request)
        && hasOnlyMoreRows(request, direct, through)
        && hasOnlyHigherCounts(direct, through);
  }

  /** psql goes on to describe each object that a listing gave it. */
  static boolean isDescription(LoggedExchange exchange) {
    return exchange.request().startsWith("SELECT ")
        && exchange.request().contains(" pg_catalog.")
        && Oids.masked(exchange.request()).contains("'<oid>'")
        && exchange.replies().stream().noneMatch(reply -> reply.startsWith("E "));
  }

  private boolean readsCatalog(String request) {
    return Pattern.compile(catalogs, Pattern.CASE_INSENSITIVE).matcher(request).find();
  }

  private boolean hasOnlyMoreRows(String request, List<String> direct, List<String> through) {
    List<String> expected = rows(direct, request);
    List<String> triggered = rows(withTriggers(direct), request);
    int found = 0;
    for (String row : rows(through, request)) {
      if (found < expected.size()
          && (row.equals(expected.get(found)) || row.equals(triggered.get(found)))) {
        found++;
      } else if (!listedObject.matcher(row).find()) {
        return false;
      }
    }
    return found == expected.size();
  }

  /** The same answer, for tables that have Hindsight's triggers. */
  private static List<String> withTriggers(List<String> replies) {
    int column =
        replies.stream()
            .filter(reply -> reply.startsWith("T "))
            .flatMap(reply -> CELLS.splitToStream(reply.substring(2)))
            .map(name -> name.startsWith("relhastriggers["))
            .toList()
            .indexOf(true);
    List<String> changed = new ArrayList<>();
    for (String reply : replies) {
      List<String> cells = new ArrayList<>(CELLS.splitToList(reply.substring(2)));
      if (reply.startsWith("D ") && column >= 0 && column < cells.size()) {
        cells.set(column, "t");
      }
      changed.add(reply.substring(0, 2) + String.join("\0", cells));
    }
    return changed;
  }

  private static List<String> rows(List<String> replies, String request) {
    Stream<String> rows = replies.stream().filter(reply -> reply.startsWith("D "));
    return (ORDERED.matcher(request).find() ? rows : rows.sorted()).toList();
  }

  /** A query's count grows by the added rows. That of a copy of a catalog has no rows to show. */
  private static boolean hasOnlyHigherCounts(List<String> direct, List<String> through) {
    List<String> left = direct.stream().filter(reply -> !reply.startsWith("D ")).toList();
    List<String> right = through.stream().filter(reply -> !reply.startsWith("D ")).toList();
    if (left.size() != right.size()) {
      return false;
    }
    for (int i = 0; i < left.size(); i++) {
      Matcher before = COUNT.matcher(left.get(i));
      Matcher after = COUNT.matcher(right.get(i));
      if (before.matches() && after.matches() && before.group(1).equals(after.group(1))) {
        long more = Long.parseLong(after.group(2)) - Long.parseLong(before.group(2));
        if (left.get(0).startsWith("T ") ? more != through.size() - direct.size() : more < 0) {
          return false;
        }
      } else if (!left.get(i).equals(right.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** A DROP lists dependent objects line by line, and an event trigger can report each of them. */
  private List<String> withoutDependents(List<String> replies) {
    List<String> lines = new ArrayList<>();
    for (String reply : replies) {
      boolean reported = reply.startsWith("N ") && reply.contains("\0W=PL/pgSQL function");
      if (reported && object.matcher(reply).find()) {
        continue;
      }
      String list = DEPENDENTS.matcher(reply).replaceFirst("M=");
      list.replace("\0M=drop cascades", "\ndrop cascades")
          .replace("\0D=", "\n")
          .replace("\0H=", "\nH=")
          .lines()
          .filter(line -> line.matches("[A-Z] .*") || !object.matcher(line).find())
          .forEach(lines::add);
    }
    return lines;
  }
}
