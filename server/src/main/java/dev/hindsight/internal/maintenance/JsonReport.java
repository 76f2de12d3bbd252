package dev.hindsight.internal.maintenance;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;

/**
 * The one JSON object that a check of tables prints: a status, perhaps an error, and the tables.
 */
final class JsonReport {
  interface Fields<T> {
    void write(JsonGenerator json, T table) throws IOException;
  }

  private JsonReport() {}

  static <T> void print(
      PrintWriter out, String status, Optional<String> error, List<T> tables, Fields<T> fields)
      throws IOException {
    // All but ASCII is escaped, because JSON allows control characters that a terminal obeys.
    JsonMapper mapper = JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    try (JsonGenerator json = mapper.createGenerator(out)) {
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET).useDefaultPrettyPrinter();
      json.writeStartObject();
      status(json, status, error);
      json.writeArrayFieldStart("tables");
      for (T table : tables) {
        json.writeStartObject();
        fields.write(json, table);
        json.writeEndObject();
      }
      json.writeEndArray();
      json.writeEndObject();
    }
    out.println();
  }

  static void status(JsonGenerator json, String status, Optional<String> error) throws IOException {
    json.writeStringField("status", status);
    if (error.isPresent()) {
      json.writeStringField("error", error.get());
    }
  }
}
