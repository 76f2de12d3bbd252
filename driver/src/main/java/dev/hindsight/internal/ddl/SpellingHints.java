package dev.hindsight.internal.ddl;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;

/** Suggests what a mistyped word was meant to be. */
final class SpellingHints {
  private static final int LONGEST_COMPARED = 80;

  private SpellingHints() {}

  /** A remedy that names the nearest of the choices, and then all of them. */
  static String suggest(String typed, Collection<String> choices) {
    return choices.isEmpty()
        ? "There is none to choose from."
        : nearest(typed, choices) + " The choices are " + String.join(", ", choices) + ".";
  }

  /** The same for choices that are too many to list. */
  static String nearest(String typed, Collection<String> choices) {
    String word = Ascii.toLowerCase(Ascii.truncate(typed, LONGEST_COMPARED, ""));
    Comparator<String> byDistance =
        Comparator.comparingInt(choice -> distance(word, Ascii.toLowerCase(choice)));
    return "Did you mean " + Collections.min(choices, byDistance) + "?";
  }

  /** The letters to add or remove, but none for a word that was only cut short. */
  private static int distance(String a, String b) {
    int[] common = new int[b.length() + 1];
    for (int i = 0; i < a.length(); i++) {
      int diagonal = 0;
      for (int j = 1; j <= b.length(); j++) {
        int above = common[j];
        common[j] = a.charAt(i) == b.charAt(j - 1) ? diagonal + 1 : Math.max(above, common[j - 1]);
        diagonal = above;
      }
    }
    return b.startsWith(a) ? 0 : a.length() + b.length() - 2 * common[b.length()];
  }
}
