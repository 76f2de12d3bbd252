package dev.hindsight.internal.dbt.document;

import com.google.common.base.CharMatcher;
import dev.hindsight.internal.text.SavedText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Reads YAML as dbt's loader does: with merge keys, and with the last of a repeated key. It builds
 * the tree from the parser's events, so depth is refused on the way down and an alias is shared
 * rather than expanded.
 */
public final class YamlFile {
  private static final int MAX_DEPTH = 64;
  private static final int MAX_REPEATED = 1_000_000;
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
  private static final CharMatcher STRAY =
      CharMatcher.whitespace().or(CharMatcher.anyOf("\u200B\uFEFF"));

  /** A node, and how many values it would hold if its aliases were written out. */
  private record Anchored(Node node, long size) {}

  private final Path file;
  private final Iterator<Event> events;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private long written;
  private long repeated;

  private YamlFile(Path file, String text) {
    this.file = file;
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(TextFile.MAX_BYTES)
            // With a small buffer, the time to scan one long value grows with its square.
            .setBufferSize(text.length() + 2)
            .build();
    events = new Parse(settings).parseString(text).iterator();
  }

  public static Node read(Path file) throws BadFileException {
    String text = SavedText.forYaml(TextFile.read(file));
    try {
      return new YamlFile(file, text).document();
    } catch (MarkedYamlEngineException e) {
      String opened =
          e.getContextMark()
              .map(mark -> ", in what starts on line " + (mark.getLine() + 1))
              .orElse("");
      throw new BadFileException(
          place(file, e.getProblemMark()), "this is not YAML: " + e.getProblem() + opened + ".");
    } catch (ReaderException e) {
      throw new BadFileException(
          new Node.Place(file, TextFile.line(text, text.indexOf(e.getCodePoint()))),
          "YAML does not allow the character U+%04X. Remove it, and save the file as UTF-8."
              .formatted(e.getCodePoint()));
    } catch (YamlEngineException e) {
      throw new BadFileException(file, "this is not YAML: " + e.getMessage());
    }
  }

  private Node document() throws BadFileException {
    Node root = new Node.Absent(new Node.Place(file, 1));
    while (events.hasNext()) {
      if (events.next() instanceof NodeEvent event) {
        Node next = node(event, 0);
        if (root.isPresent() && next.isPresent()) {
          throw next.error("a second document starts here. Remove the --- above it.");
        }
        root = root.or(next);
      }
    }
    return root;
  }

  private Node node(NodeEvent event, int depth) throws BadFileException {
    Node.Place place = place(file, event.getStartMark());
    if (event instanceof AliasEvent alias) {
      return repeat(alias.getAlias().getValue(), place);
    }
    if (depth > MAX_DEPTH) {
      throw new BadFileException(place, "nested more than " + MAX_DEPTH + " deep. Flatten it.");
    }
    long before = written++ + repeated;
    Node node;
    if (event instanceof ScalarEvent scalar) {
      node =
          scalar.isPlain() && NULLS.contains(scalar.getValue())
              ? new Node.Absent(place)
              : new Node.Scalar(place, STRAY.trimFrom(scalar.getValue()));
    } else {
      List<Node> children = new ArrayList<>();
      while (events.next() instanceof NodeEvent child) {
        children.add(node(child, depth + 1));
      }
      node =
          event.getEventId() == Event.ID.SequenceStart
              ? new Node.Sequence(place, children)
              : mapping(place, children);
    }
    Anchored anchored = new Anchored(node, written + repeated - before);
    event.getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), anchored));
    return node;
  }

  private Node repeat(String anchor, Node.Place place) throws BadFileException {
    Anchored anchored = anchors.get(anchor);
    if (anchored == null) {
      throw new BadFileException(place, "no earlier value has the anchor &" + anchor + ".");
    }
    repeated += anchored.size();
    if (repeated > MAX_REPEATED) {
      throw new BadFileException(place, "the aliases repeat over a million values. Use fewer.");
    }
    return anchored.node();
  }

  private static Node mapping(Node.Place place, List<Node> keysAndValues) throws BadFileException {
    Map<String, Node> fields = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.size(); i += 2) {
      // Any other key is unquoted Jinja or a null, and neither names a setting.
      if (keysAndValues.get(i) instanceof Node.Scalar key) {
        Node value = keysAndValues.get(i + 1);
        if (key.value().equals("<<")) {
          for (Node merged : value.items()) {
            merged.fields().forEach(fields::putIfAbsent);
          }
        } else {
          fields.put(key.value(), value);
        }
      }
    }
    return new Node.Mapping(place, fields);
  }

  private static Node.Place place(Path file, Optional<Mark> mark) {
    return new Node.Place(file, mark.map(at -> at.getLine() + 1).orElse(1));
  }
}
