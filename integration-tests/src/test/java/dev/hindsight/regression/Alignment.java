package dev.hindsight.regression;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pairs the exchanges of two runs of a test. psql's requests depend on the answers that it got. */
final class Alignment {
  /** One side is missing where only the other run sent the request. */
  record Pair(@Nullable LoggedExchange direct, @Nullable LoggedExchange other) {}

  private Alignment() {}

  /** By the longest common subsequence of the requests. What is left between is paired in order. */
  static List<Pair> of(List<LoggedExchange> direct, List<LoggedExchange> other) {
    int[] left = hashes(direct);
    int[] right = hashes(other);
    int[][] common = new int[left.length + 1][right.length + 1];
    for (int i = left.length - 1; i >= 0; i--) {
      for (int j = right.length - 1; j >= 0; j--) {
        common[i][j] =
            left[i] == right[j]
                ? common[i + 1][j + 1] + 1
                : Math.max(common[i + 1][j], common[i][j + 1]);
      }
    }
    List<Pair> pairs = new ArrayList<>();
    int i = 0;
    int j = 0;
    while (i < left.length || j < right.length) {
      boolean both = i < left.length && j < right.length;
      if (both && (left[i] == right[j] || common[i][j] == common[i + 1][j + 1])) {
        pairs.add(new Pair(direct.get(i++), other.get(j++)));
      } else if (j == right.length || (both && common[i][j] == common[i + 1][j])) {
        pairs.add(new Pair(direct.get(i++), null));
      } else {
        pairs.add(new Pair(null, other.get(j++)));
      }
    }
    return pairs;
  }

  private static int[] hashes(List<LoggedExchange> exchanges) {
    return exchanges.stream()
        .mapToInt(exchange -> Oids.masked(exchange.request()).hashCode())
        .toArray();
  }
}
