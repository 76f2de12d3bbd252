package dev.hindsight.regression;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one run saw.
 *
 * @param tests the exchanges of each test, in order
 * @param tracked each table that was tracked, after its test's name
 * @param untrackable each ADD that failed, with its error
 * @param verified for each VERIFY, how many tables it read
 * @param findings whatever VERIFY found
 * @param sharedNames the relations and functions in the schema hindsight, before the first test
 */
record RunLog(
    Map<String, List<LoggedExchange>> tests,
    List<String> tracked,
    List<LoggedExchange> untrackable,
    List<Integer> verified,
    List<String> findings,
    List<String> sharedNames) {
  private static final ObjectMapper JSON = new ObjectMapper();

  RunLog() {
    this(
        new LinkedHashMap<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>());
  }

  static RunLog read(Path folder, String run) throws IOException {
    return JSON.readValue(folder.resolve(run + ".json").toFile(), RunLog.class);
  }

  /** A run that is cut short leaves no file that could be reused. */
  void write(Path folder, String run) throws IOException {
    Path part = folder.resolve(run + ".part");
    JSON.writeValue(part.toFile(), this);
    Files.move(part, folder.resolve(run + ".json"), StandardCopyOption.REPLACE_EXISTING);
  }
}
