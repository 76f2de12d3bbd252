package dev.hindsight.model;

import java.util.List;
import java.util.Random;
import java.util.Set;

/** The capture modes of a run's tables. */
enum Capture {
  PROXY,
  /** Some clients then write directly. */
  TRIGGER,
  /** Some tables start with triggers, and the migrator moves tables between the modes. */
  MIXED;

  private static final Set<Table> MIXED_TRIGGERS = Set.of(Table.ENTRY, Table.SLOT, Table.RECEIPT);

  /** What follows ADD SYSTEM VERSIONING for a table with these other options. */
  String with(Table table, String options) {
    boolean triggers = this == TRIGGER || (this == MIXED && MIXED_TRIGGERS.contains(table));
    String all =
        !triggers ? options : "capture = 'trigger'" + (options.isEmpty() ? "" : ", " + options);
    return all.isEmpty() ? "" : "WITH (" + all + ")";
  }

  /** An option that SET may give a table without making it miss a writer. */
  String anyOption(Random random) {
    List<String> options =
        this == MIXED
            ? List.of("capture = 'proxy'", "capture = 'trigger'")
            : List.of("strategy = 'check'");
    return options.get(random.nextInt(options.size()));
  }
}
