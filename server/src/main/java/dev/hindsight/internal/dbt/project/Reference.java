package dev.hindsight.internal.dbt.project;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A call of {@code source} or {@code ref} with constant arguments.
 *
 * @param owner a source's name, or the package that a ref names, if any
 * @param versioned whether a ref asks for one version of a model
 */
record Reference(boolean isSource, Optional<String> owner, String name, boolean versioned) {
  private static final String STRING = "\\s*+('[^'\\\\]*+'|\"[^\"\\\\]*+\")\\s*+";
  private static final Pattern CALL =
      Pattern.compile(
          "(source|ref)\\s*+\\(%1$s(?:,%1$s)?(,\\s*+v(?:ersion)?\\s*+=[\\w\\s.'\"]++)?,?\\s*+\\)"
              .formatted(STRING));

  static Optional<Reference> parse(String text) {
    Matcher call = CALL.matcher(text.strip());
    if (!call.matches()) {
      return Optional.empty();
    }
    List<String> arguments = new ArrayList<>();
    for (int group = 2; group <= 3 && call.group(group) != null; group++) {
      arguments.add(call.group(group).substring(1, call.group(group).length() - 1).strip());
    }
    boolean isSource = call.group(1).equals("source");
    if (isSource && arguments.size() < 2) {
      return Optional.empty();
    }
    return Optional.of(
        new Reference(
            isSource,
            arguments.size() == 2 ? Optional.of(arguments.get(0)) : Optional.empty(),
            arguments.get(arguments.size() - 1),
            call.group(4) != null));
  }

  @Override
  public String toString() {
    return (isSource ? "source('" : "ref('")
        + owner.map(it -> it + "', '").orElse("")
        + name
        + "')";
  }
}
