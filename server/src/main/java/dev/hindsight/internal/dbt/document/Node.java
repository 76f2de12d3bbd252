package dev.hindsight.internal.dbt.document;

import com.google.common.base.Ascii;
import dev.hindsight.internal.text.SavedText;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A value in a file. If the value is of another kind, an accessor fails and names the file and
 * line.
 */
public sealed interface Node {
  Place place();

  record Place(Path file, int line) {
    @Override
    public String toString() {
      return file + ", line " + line;
    }
  }

  /** A null, or a key that is not there. */
  record Absent(Place place) implements Node {}

  record Scalar(Place place, String value) implements Node {}

  record Sequence(Place place, List<Node> values) implements Node {}

  record Mapping(Place place, Map<String, Node> values) implements Node {}

  default boolean isPresent() {
    return !(this instanceof Absent);
  }

  default Node or(Node other) {
    return isPresent() ? this : other;
  }

  default Map<String, Node> fields() throws BadFileException {
    if (this instanceof Mapping mapping) {
      return mapping.values();
    }
    if (isPresent()) {
      throw error("expected lines of the form \"key: value\". Check the indentation and colons.");
    }
    return Map.of();
  }

  default Node get(String key) throws BadFileException {
    return fields().getOrDefault(key, new Absent(place()));
  }

  /** A list's items. A lone value is a list of one. */
  default List<Node> items() {
    if (this instanceof Sequence sequence) {
      return sequence.values();
    }
    return isPresent() ? List.of(this) : List.of();
  }

  /** A single value, which may be written as a list of one. Empty text counts as none. */
  default Optional<String> text() throws BadFileException {
    List<Node> items = items();
    if (items.isEmpty()) {
      return Optional.empty();
    }
    if (items.size() > 1 || !(items.get(0) instanceof Scalar scalar)) {
      throw error("expected a single value. If it starts with { or [, put it in quotes.");
    }
    if (SavedText.isGarbled(scalar.value())) {
      throw error("this value is not in UTF-8. Save the file as UTF-8.");
    }
    return Optional.of(scalar.value()).filter(value -> !value.isEmpty());
  }

  default String required(String key) throws BadFileException {
    return get(key).text().orElseThrow(() -> error("\"" + key + "\" is missing here. Add it."));
  }

  /** dbt reads YAML 1.1, which has more words for these than JSON. */
  default boolean flag(boolean otherwise) throws BadFileException {
    Optional<String> text = text();
    return switch (Ascii.toLowerCase(text.orElse(Boolean.toString(otherwise)))) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw error("expected true or false, but found \"" + text.orElse("") + "\".");
    };
  }

  default BadFileException error(String cause) {
    return new BadFileException(place(), cause);
  }
}
