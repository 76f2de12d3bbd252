package dev.hindsight.internal.lexer;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A dotted name, each part folded and unquoted as PostgreSQL does it. */
public record Name(List<String> parts) {
  /** PostgreSQL cuts a longer name short. */
  public static final int MAX_BYTES = 63;

  public Name {
    parts = List.copyOf(parts);
  }

  public static Name of(String... parts) {
    return new Name(List.of(parts));
  }

  public String last() {
    return parts.get(parts.size() - 1);
  }

  public boolean isQualified() {
    return parts.size() > 1;
  }

  /** Whether PostgreSQL would keep the whole of this name. */
  public static boolean fits(String part) {
    return NameRules.UTF8.truncate(part).length() == part.length();
  }

  /** Appends an ASCII suffix, shortening the stem rather than the suffix if that is too long. */
  public static String withSuffix(String stem, String suffix) {
    return NameRules.UTF8.withSuffix(stem, suffix);
  }

  /** The name as SQL, quoted where it must be. */
  @Override
  public String toString() {
    return parts.stream().map(Quote::identifier).collect(joining("."));
  }
}
