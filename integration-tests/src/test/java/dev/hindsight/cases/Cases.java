package dev.hindsight.cases;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the recorded cases. */
final class Cases {
  static final Path FOLDER = Path.of("src/test/resources/cases");

  private Cases() {}

  static JsonNode read(String name) throws IOException {
    return new ObjectMapper().readTree(FOLDER.resolve(name).toFile());
  }

  /** The JSON files of a folder, without their ending. */
  static List<String> names(String folder) throws IOException {
    try (Stream<Path> files = Files.list(FOLDER.resolve(folder))) {
      return files
          .map(file -> file.getFileName().toString().replace(".json", ""))
          .sorted()
          .toList();
    }
  }

  static String[] strings(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toArray(String[]::new);
  }

  /** Rows in the form of {@link dev.hindsight.testing.Sql#rows}. */
  static List<String> rows(JsonNode rows) {
    return rows.valueStream()
        .map(row -> row.valueStream().map(JsonNode::asText).collect(Collectors.joining("|")))
        .toList();
  }
}
