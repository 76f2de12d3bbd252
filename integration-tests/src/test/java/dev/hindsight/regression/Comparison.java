package dev.hindsight.regression;

import com.google.common.base.Splitter;
import dev.hindsight.regression.Alignment.Pair;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives each difference in one test its kind. What no rule explains is a changed answer. */
final class Comparison {
  record Difference(Kind kind, Pair pair) {}

  private final Listings listings;
  private boolean listedRelations;

  private Comparison(Collection<String> sharedNames) {
    listings = new Listings(sharedNames);
  }

  static List<Difference> of(
      List<LoggedExchange> direct,
      List<LoggedExchange> again,
      List<LoggedExchange> through,
      Collection<String> sharedNames) {
    IdentityHashMap<LoggedExchange, LoggedExchange> repeated = new IdentityHashMap<>();
    for (Pair pair : Alignment.of(direct, again)) {
      if (pair.direct() != null && pair.other() != null) {
        repeated.put(pair.direct(), pair.other());
      }
    }
    Comparison comparison = new Comparison(sharedNames);
    List<Difference> differences = new ArrayList<>();
    for (Pair pair : Alignment.of(direct, through)) {
      comparison
          .kind(pair.direct(), repeated.get(pair.direct()), pair.other())
          .ifPresent(kind -> differences.add(new Difference(kind, pair)));
    }
    return differences;
  }

  private Optional<Kind> kind(
      @Nullable LoggedExchange direct,
      @Nullable LoggedExchange again,
      @Nullable LoggedExchange through) {
    if (direct == null || through == null) {
      boolean described = through != null && listedRelations && Listings.isDescription(through);
      return Optional.of(described ? Kind.LISTING : Kind.CHANGED);
    }
    listings.follow(direct.request());
    Optional<Kind> kind = ofAnswer(direct, again == null ? direct : again, through);
    listedRelations =
        kind.equals(Optional.of(Kind.LISTING))
            || (listedRelations && Listings.isDescription(through));
    if (!through.refusals().isEmpty() && !kind.equals(Optional.of(Kind.CHANGED))) {
      return Optional.of(Kind.REFUSAL);
    }
    return through.warnings().isEmpty() || kind.filter(other -> other != Kind.OID).isPresent()
        ? kind
        : Optional.of(Kind.WARNING);
  }

  private Optional<Kind> ofAnswer(
      LoggedExchange direct, LoggedExchange again, LoggedExchange through) {
    String request = Oids.masked(direct.request());
    boolean sameRequest = request.equals(Oids.masked(through.request()));
    List<String> expected = masked(direct);
    List<String> actual = masked(through);
    if (sameRequest && expected.equals(actual)) {
      return inOrder(direct).equals(inOrder(through)) ? Optional.empty() : Optional.of(Kind.OID);
    }
    if ((sameRequest || !request.equals(Oids.masked(again.request())))
        && differsOnlyWhereUnstable(expected, masked(again), actual)) {
      return Optional.of(Kind.UNSTABLE);
    }
    if (sameRequest && listings.explains(request, expected, actual)) {
      return Optional.of(Kind.LISTING);
    }
    return Optional.of(
        sameRequest && SideEffect.explains(request, expected, actual)
            ? Kind.SIDE_EFFECT
            : Kind.CHANGED);
  }

  /** Cell by cell, so that one unstable value excuses no other. */
  private static boolean differsOnlyWhereUnstable(
      List<String> direct, List<String> again, List<String> through) {
    if (direct.size() != again.size() || direct.size() != through.size()) {
      return false;
    }
    for (int reply = 0; reply < direct.size(); reply++) {
      List<String> first = cells(direct.get(reply));
      List<String> second = cells(again.get(reply));
      List<String> actual = cells(through.get(reply));
      if (first.size() != second.size() || first.size() != actual.size()) {
        return false;
      }
      for (int i = 0; i < first.size(); i++) {
        if (first.get(i).equals(second.get(i)) && !first.get(i).equals(actual.get(i))) {
          return false;
        }
      }
    }
    return true;
  }

  private static List<String> cells(String reply) {
    return Splitter.on('\0').splitToList(reply.charAt(0) + "\0" + reply.substring(1));
  }

  static List<String> masked(LoggedExchange exchange) {
    return inOrder(exchange).stream().map(Oids::masked).toList();
  }

  /** The protocol lets a ParameterStatus come at any point of an answer. */
  private static List<String> inOrder(LoggedExchange exchange) {
    return exchange.replies().stream()
        .sorted(Comparator.comparing(reply -> reply.startsWith("S ")))
        .toList();
  }
}
