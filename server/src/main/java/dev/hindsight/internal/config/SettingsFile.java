package dev.hindsight.internal.config;

import dev.hindsight.internal.text.SavedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Reads the settings file, which is one flat mapping. It takes the parser's events as they come, so
 * nesting is refused at its first level and no alias is ever expanded into a tree.
 */
final class SettingsFile {
  private static final int MAX_BYTES = 64 * 1024;

  /**
   * One line of the file.
   *
   * @param place the file and line, for messages
   */
  record Entry(String key, String value, String place) {}

  private final Path file;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, String> anchors = new HashMap<>();
  private boolean inMapping;
  private @Nullable String key;

  private SettingsFile(Path file) {
    this.file = file;
  }

  static List<Entry> read(Path file) throws StartupException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw new StartupException("The settings file " + file + " cannot be read (" + e + ").", e);
    }
    if (bytes.length > MAX_BYTES) {
      throw new StartupException(file + " is over 64 kB, which is too large for a settings file.");
    }
    SettingsFile reader = new SettingsFile(file);
    try {
      for (Event event :
          new Parse(LoadSettings.builder().build())
              .parseString(SavedText.forYaml(SavedText.decode(bytes)))) {
        reader.take(event);
      }
    } catch (MarkedYamlEngineException e) {
      throw new StartupException(
          reader.place(e.getProblemMark()) + ": this is not YAML: " + e.getProblem() + ".", e);
    } catch (YamlEngineException e) {
      throw new StartupException(file + " is not text in UTF-8 or UTF-16. Save it as UTF-8.", e);
    }
    return reader.entries;
  }

  private void take(Event event) throws StartupException {
    String place = place(event.getStartMark());
    if (event instanceof ScalarEvent scalar) {
      String text = scalar.getValue().strip();
      scalar.getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), text));
      take(text, place);
    } else if (event instanceof AliasEvent alias) {
      String text = anchors.get(alias.getAlias().getValue());
      if (text == null) {
        throw new StartupException(place + ": no earlier value has this anchor.");
      }
      take(text, place);
    } else if (event.getEventId() == Event.ID.MappingStart && !inMapping) {
      inMapping = true;
    } else if (event.getEventId() == Event.ID.MappingEnd) {
      inMapping = false;
    } else if (event.getEventId() == Event.ID.MappingStart
        || event.getEventId() == Event.ID.SequenceStart) {
      throw notFlat(place);
    }
  }

  private void take(String text, String place) throws StartupException {
    if (SavedText.isGarbled(text)) {
      throw new StartupException(place + ": this is not UTF-8. Save the file as UTF-8.");
    }
    if (!inMapping) {
      if (!text.isEmpty()) {
        throw notFlat(place);
      }
    } else if (key == null) {
      key = text;
    } else {
      entries.add(new Entry(key, text, place));
      key = null;
    }
  }

  private String place(Optional<Mark> mark) {
    return file + mark.map(at -> ", line " + (at.getLine() + 1)).orElse("");
  }

  private static StartupException notFlat(String place) {
    return new StartupException(
        place
            + ": expected lines such as \"http-port: 8765\", with a space after the colon and no lists or nesting.");
  }
}
