package dev.hindsight.regression;

import java.util.List;

/**
 * A request and its answer, as text.
 *
 * @param replies one for each message, starting with its type
 * @param warnings Hindsight's own, which are not among the replies
 * @param refusals the documented refusals that came before this answer
 */
record LoggedExchange(
    String request, List<String> replies, List<String> warnings, List<String> refusals) {

  static LoggedExchange of(String request, RawAnswer answer, List<String> refusals, String folder) {
    return new LoggedExchange(
        request.replace(folder, "<folder>"),
        answer.messages().stream()
            .filter(message -> !isOwnWarning(message))
            .map(message -> message.text().replace(folder, "<folder>"))
            .toList(),
        answer.messages().stream()
            .filter(LoggedExchange::isOwnWarning)
            .map(message -> message.field('M'))
            .toList(),
        List.copyOf(refusals));
  }

  /** PostgreSQL names the routine that raised each of its own. */
  private static boolean isOwnWarning(Message message) {
    return message.type() == 'N'
        && message.field('C').equals("01000")
        && (message.field('R').isEmpty()
            || message.field('W').startsWith("PL/pgSQL function hindsight."));
  }
}
