package dev.hindsight.internal.maintenance;

import static dev.hindsight.internal.error.HindsightException.printable;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;

/** Prints verdicts for people or for programs. */
public final class VerdictPrinter {
  private VerdictPrinter() {}

  public static void text(Verdict verdict, PrintWriter out) {
    String status =
        switch (verdict.status()) {
          case SOUND -> "sound";
          case FINDINGS -> "not sound";
          case UNCHECKED -> "could not be checked";
        };
    out.println(printable(verdict.table() + ": " + status));
    verdict.error().orElse("").lines().forEach(line -> out.println("  " + printable(line)));
    for (Verdict.Finding finding : verdict.findings()) {
      out.println("  " + printable(finding.kind()) + ": " + finding.total());
      finding.keys().forEach(key -> out.println("    " + printable(key)));
      long more = finding.total() - finding.keys().size();
      if (more > 0 && !finding.keys().isEmpty()) {
        out.println("    and " + more + " more");
      }
    }
    out.flush();
  }

  /** The error is one that stopped the whole check. */
  public static void json(List<Verdict> verdicts, Optional<String> error, PrintWriter out)
      throws IOException {
    // All but ASCII is escaped, because JSON allows control characters that a terminal obeys.
    JsonMapper mapper = JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    try (JsonGenerator json = mapper.createGenerator(out)) {
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET).useDefaultPrettyPrinter();
      json.writeStartObject();
      status(json, error.isPresent() ? Verdict.Status.UNCHECKED : Verdict.worst(verdicts), error);
      json.writeArrayFieldStart("tables");
      for (Verdict verdict : verdicts) {
        json.writeStartObject();
        json.writeStringField("table", verdict.table().toString());
        status(json, verdict.status(), verdict.error());
        json.writeArrayFieldStart("findings");
        for (Verdict.Finding finding : verdict.findings()) {
          json.writeStartObject();
          json.writeStringField("finding", finding.kind());
          json.writeNumberField("total", finding.total());
          json.writeObjectField("keys", finding.keys());
          json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
      }
      json.writeEndArray();
      json.writeEndObject();
    }
    out.println();
  }

  private static void status(JsonGenerator json, Verdict.Status status, Optional<String> error)
      throws IOException {
    json.writeStringField("status", Ascii.toLowerCase(status.name()));
    if (error.isPresent()) {
      json.writeStringField("error", error.get());
    }
  }
}
