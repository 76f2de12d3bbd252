package dev.hindsight.internal.dbt.project;

import dev.hindsight.internal.dbt.document.BadFileException;
import dev.hindsight.internal.dbt.document.Node;
import java.util.Optional;

/** Why one snapshot, valid for dbt, cannot be taken. The others still can. */
final class SnapshotRefusal extends Exception {
  private static final long serialVersionUID = 1L;

  private final String reason;
  private final String remedy;

  SnapshotRefusal(String reason, String remedy) {
    super(reason);
    this.reason = reason;
    this.remedy = remedy;
  }

  static SnapshotRefusal needsManifest(String reason) {
    return new SnapshotRefusal(
        reason,
        "Run dbt parse with the production target, and import the manifest that it writes.");
  }

  /** A value's text, unless only dbt can tell what it is. */
  static Optional<String> literal(Node value) throws SnapshotRefusal, BadFileException {
    Optional<String> text = value.text();
    if (text.filter(SnapshotRefusal::holdsJinja).isPresent()) {
      throw needsManifest(
          "it depends on Jinja (" + value.place() + "), which only dbt can evaluate");
    }
    return text;
  }

  static boolean flag(Node value, boolean otherwise) throws SnapshotRefusal, BadFileException {
    return literal(value).isEmpty() ? otherwise : value.flag(otherwise);
  }

  static boolean holdsJinja(String text) {
    return text.contains("{{") || text.contains("{%") || text.contains("{#");
  }

  DbtSnapshot.Refused of(String snapshot) {
    return new DbtSnapshot.Refused(snapshot, reason, remedy);
  }
}
