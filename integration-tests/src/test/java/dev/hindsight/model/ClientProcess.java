package dev.hindsight.model;

import dev.hindsight.model.ModelClient.Role;
import java.util.HashSet;
import java.util.Set;

/** Writes through each URL until it is killed, and prints what its clients were told. */
final class ClientProcess {
  static final String BUSY = "busy";

  private static final int MAX_STEPS = 2_000;

  private ClientProcess() {}

  /** Takes a seed and the URLs. */
  public static void main(String[] arguments) throws Exception {
    Journal journal = new Journal();
    Set<String> printed = new HashSet<>();
    try (Workload workload = new Workload(Long.parseLong(arguments[0]), journal)) {
      for (int i = 1; i < arguments.length; i++) {
        workload.start(Role.WRITER, arguments[i]);
      }
      for (int step = 1; step < MAX_STEPS; step++) {
        workload.advance(1);
        journal.acknowledged().stream()
            .filter(printed::add)
            .forEach(receipt -> System.out.println("acknowledged " + receipt + " ."));
        journal.errors().stream()
            .filter(printed::add)
            .forEach(error -> System.out.println("error " + error.replace('\n', ' ') + " ."));
        if (step == 10) {
          System.out.println(BUSY);
        }
      }
    }
  }

  /** The full stop tells a whole line from one that the kill cut short. */
  static void readInto(Journal journal, String output) {
    for (String line : output.lines().filter(line -> line.endsWith(" .")).toList()) {
      String text = line.substring(line.indexOf(' ') + 1, line.length() - 2);
      (line.startsWith("error") ? journal.errors() : journal.acknowledged()).add(text);
    }
  }
}
