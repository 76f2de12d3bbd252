package dev.hindsight.regression;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A server's messages up to ReadyForQuery. */
record RawAnswer(List<Message> messages) {
  Optional<Message> error() {
    return ofType('E').findFirst();
  }

  /** The rows of a statement that must not fail. */
  List<List<String>> rows() throws IOException {
    if (error().isPresent()) {
      throw new IOException("A statement of the run's own failed: " + error().get().fields());
    }
    return ofType('D').map(Message::cells).toList();
  }

  Stream<String> tags() {
    return ofType('C').map(Message::body);
  }

  boolean isIdle() {
    return status().equals("I");
  }

  boolean isAborted() {
    return status().equals("E");
  }

  private String status() {
    return messages.get(messages.size() - 1).body();
  }

  private Stream<Message> ofType(char type) {
    return messages.stream().filter(message -> message.type() == type);
  }
}
