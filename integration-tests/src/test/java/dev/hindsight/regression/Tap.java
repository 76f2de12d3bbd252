package dev.hindsight.regression;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Stands between one connection of psql and a server, and writes down each exchange. psql waits for
 * each answer, so the tap can put statements of its own between two of psql's.
 */
final class Tap {
  /** What a run does besides psql's statements. */
  interface Observer {
    Observer NONE = new Observer() {};

    default void before(String request, boolean idle) throws SQLException {}

    default void after(String request, RawAnswer answer, Wire session)
        throws IOException, SQLException {}

    /** Takes away the cause of a refusal, in a session that is in no transaction. */
    default void remedy(Message refusal, Wire session) throws IOException, SQLException {}
  }

  /** The messages of psql's that make one exchange, with the data of each COPY in it. */
  private record Request(List<Message> messages, List<List<Message>> copies) {
    String text() {
      return messages.stream().map(Message::requestText).collect(joining("\n"));
    }
  }

  private static final int MOST_REMEDIES = 3;

  private final Wire psql;
  private final Wire server;
  private final Observer observer;
  private final List<LoggedExchange> exchanges;
  private final String folder;
  private final List<Request> transaction = new ArrayList<>();

  Tap(Wire psql, Wire server, Observer observer, List<LoggedExchange> exchanges, String folder) {
    this.psql = psql;
    this.server = server;
    this.observer = observer;
    this.exchanges = exchanges;
    this.folder = folder;
  }

  void logIn() throws IOException {
    psql.passStartupTo(server);
    Message reply;
    do {
      reply = server.read();
      psql.send(List.of(reply));
      // SASL and SASLContinue ask for an answer.
      if (reply.type() == 'R' && List.of(10, 11).contains(reply.firstInteger())) {
        server.send(List.of(psql.read()));
      }
    } while (reply.type() != 'Z');
  }

  void relay() throws IOException, SQLException {
    while (true) {
      List<Message> messages = psql.readUntil("QSFX");
      if (messages.get(0).type() == 'X') {
        server.send(messages);
        server.awaitEnd();
        return;
      }
      exchange(new Request(messages, new ArrayList<>()));
    }
  }

  /**
   * After a refusal, the rest of the test would differ too, and hide whatever else is wrong. So the
   * transaction is run again without the refusal's cause, and must then give PostgreSQL's answer.
   */
  private void exchange(Request request) throws IOException, SQLException {
    observer.before(request.text(), transaction.isEmpty());
    RawAnswer answer = send(request);
    List<String> refusals = new ArrayList<>();
    while (refusal(answer).isPresent() && refusals.size() < MOST_REMEDIES) {
      Message refusal = refusal(answer).get();
      refusals.add(Refusal.text(refusal));
      if (!answer.isIdle()) {
        server.ask("ROLLBACK");
      }
      observer.remedy(refusal, server);
      for (Request earlier : transaction) {
        send(earlier);
      }
      answer = send(request);
    }
    exchanges.add(LoggedExchange.of(request.text(), answer, refusals, folder));
    transaction.add(request);
    if (answer.isIdle()) {
      transaction.clear();
    }
    observer.after(request.text(), answer, server);
    psql.send(afterLastCopy(answer.messages()));
  }

  private static Optional<Message> refusal(RawAnswer answer) {
    return answer.error().filter(error -> Refusal.of(error).isPresent());
  }

  /** The data for a COPY comes from psql the first time, and from the request after that. */
  private RawAnswer send(Request request) throws IOException {
    server.send(request.messages());
    List<Message> replies = new ArrayList<>();
    for (int copy = 0; ; copy++) {
      List<Message> part = server.readUntil("ZG");
      replies.addAll(part);
      if (part.get(part.size() - 1).type() == 'Z') {
        return new RawAnswer(replies);
      }
      if (copy == request.copies().size()) {
        psql.send(part);
        request.copies().add(psql.readUntil("cf"));
      }
      server.send(request.copies().get(copy));
    }
  }

  private static List<Message> afterLastCopy(List<Message> replies) {
    int start = replies.size();
    while (start > 0 && replies.get(start - 1).type() != 'G') {
      start--;
    }
    return replies.subList(start, replies.size());
  }
}
