package dev.hindsight.internal.lexer;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A dotted name, each part folded and unquoted as PostgreSQL does it. */
public record Name(List<String> parts) {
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

  /** The name as SQL, quoted where it must be. */
  @Override
  public String toString() {
    return parts.stream().map(Quote::identifier).collect(joining("."));
  }
}
