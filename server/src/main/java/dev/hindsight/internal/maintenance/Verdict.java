package dev.hindsight.internal.maintenance;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.client.TableStatus;
import dev.hindsight.internal.lexer.Name;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What VERIFY SYSTEM VERSIONING says of one table.
 *
 * @param error why it could not be checked
 */
public record Verdict(Name table, List<Finding> findings, Optional<String> error) {
  /** From best to worst. */
  public enum Status {
    SOUND,
    FINDINGS,
    UNCHECKED
  }

  /** One kind of fault. The keys are the first of the total. */
  public record Finding(String kind, long total, List<String> keys) {}

  public static Verdict of(SqlClient client, Name table) throws SQLException {
    try {
      List<Finding> findings =
          client.stream(
              "VERIFY SYSTEM VERSIONING " + table,
              rows -> {
                Map<String, Finding> kinds = new LinkedHashMap<>();
                while (rows.next()) {
                  long total = rows.getLong("total");
                  String key = rows.getString("key");
                  if (total > 0) {
                    Finding finding =
                        kinds.computeIfAbsent(
                            rows.getString("finding"),
                            kind -> new Finding(kind, total, new ArrayList<>()));
                    if (key != null) {
                      finding.keys().add(key);
                    }
                  }
                }
                return List.copyOf(kinds.values());
              });
      return new Verdict(table, findings, Optional.empty());
    } catch (SQLException e) {
      if (client.isFatal(e)) {
        throw e;
      }
      return new Verdict(table, List.of(), Optional.of(String.valueOf(e.getMessage())));
    }
  }

  /** For a table that is not recording, and has nothing to compare. */
  public static Verdict of(TableStatus table) {
    String kind = table.state() + ": " + table.reason().orElse("");
    return new Verdict(table.name(), List.of(new Finding(kind, 1, List.of())), Optional.empty());
  }

  public static Status worst(List<Verdict> verdicts) {
    return verdicts.stream().map(Verdict::status).max(Status::compareTo).orElse(Status.SOUND);
  }

  public Status status() {
    return error.isPresent()
        ? Status.UNCHECKED
        : findings.isEmpty() ? Status.SOUND : Status.FINDINGS;
  }
}
