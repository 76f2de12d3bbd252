package dev.hindsight.internal.dbt.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Streams dbt's manifest, which can be very large, and keeps only what concerns snapshots. */
public final class ManifestFile {
  private static final long MAX_BYTES = 512L << 20;
  private static final int MAX_DEPTH = 200;
  private static final int MAX_KEPT = 5_000_000;
  private static final Set<String> SECTIONS = Set.of("metadata", "nodes", "sources", "disabled");
  private static final Set<String> OF_RELATIONS =
      Set.of("name", "source_name", "package_name", "database", "relation_name");
  private static final Set<String> OF_SNAPSHOTS =
      Set.of("config", "depends_on", "raw_code", "compiled_code", "raw_sql", "compiled_sql");

  private final Path file;
  private final JsonParser parser;
  private int kept;

  private ManifestFile(Path file, JsonParser parser) {
    this.file = file;
    this.parser = parser;
  }

  public static Node read(Path file) throws BadFileException {
    JsonFactory factory =
        JsonFactory.builder()
            // Python writes NaN and Infinity.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(
                StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();
    try (JsonParser parser = factory.createParser(file.toFile())) {
      if (Files.size(file) > MAX_BYTES) {
        throw bad(file, "is over 512 MB");
      }
      return new ManifestFile(file, parser).document();
    } catch (IOException e) {
      throw bad(file, "cannot be read (" + e + ")");
    }
  }

  private Node document() throws IOException, BadFileException {
    try {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw bad(place(), "expected a JSON object");
      }
      Node root = node(new ArrayList<>());
      if (parser.nextToken() != null) {
        throw bad(place(), "more follows the end of the manifest");
      }
      return root;
    } catch (StreamConstraintsException e) {
      throw bad(place(), "a value is too long, or nested more than " + MAX_DEPTH + " deep");
    } catch (JsonProcessingException e) {
      throw bad(place(), "this is not JSON: " + e.getOriginalMessage());
    }
  }

  private Node node(List<String> path) throws IOException, BadFileException {
    Node.Place place = place();
    if (++kept > MAX_KEPT) {
      throw bad(place, "holds too many values");
    }
    if (parser.hasToken(JsonToken.START_ARRAY)) {
      List<Node> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(node(path));
      }
      return new Node.Sequence(place, items);
    }
    if (parser.hasToken(JsonToken.START_OBJECT)) {
      Map<String, Node> fields = new LinkedHashMap<>();
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        parser.nextToken();
        path.add(key);
        if (isWanted(path)) {
          fields.put(key, node(path));
        } else {
          parser.skipChildren();
        }
        path.remove(path.size() - 1);
      }
      return new Node.Mapping(place, fields);
    }
    return parser.hasToken(JsonToken.VALUE_NULL)
        ? new Node.Absent(place)
        : new Node.Scalar(place, parser.getText().strip());
  }

  /** A path is a section, a node's id, one of its fields, and so on down. */
  private static boolean isWanted(List<String> path) {
    return switch (path.size()) {
      case 1 -> SECTIONS.contains(path.get(0));
      case 2 -> !path.get(1).startsWith("test.");
      case 3 ->
          OF_RELATIONS.contains(path.get(2))
              || (path.get(1).startsWith("snapshot.") && OF_SNAPSHOTS.contains(path.get(2)));
      default -> true;
    };
  }

  private Node.Place place() {
    return new Node.Place(file, parser.currentLocation().getLineNr());
  }

  private static BadFileException bad(Object place, String cause) {
    return new BadFileException(
        place, cause + ". Write it again with dbt parse, or pass --no-manifest to read the YAML.");
  }
}
