package dev.hindsight.internal.http.avatica;

import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.http.session.ClientSessions;
import java.io.IOException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.List;
import org.apache.calcite.avatica.AvaticaSeverity;
import org.apache.calcite.avatica.remote.LocalService;
import org.apache.calcite.avatica.remote.Service;

/** Answers Avatica's own requests. Thread-safe. */
public final class AvaticaProtocol {
  private final AvaticaClients connections;

  public AvaticaProtocol(ClientSessions sessions) {
    connections = new AvaticaClients(sessions);
  }

  /** Avatica's own handlers are not used, because they send stack traces and drop the SQLSTATE. */
  public Service.Response answer(
      Serialization serialization, byte[] body, String database, String peer) throws SQLException {
    Service.Request request;
    try {
      request = serialization.read(body);
    } catch (IOException | RuntimeException e) {
      throw malformed();
    }
    try {
      Service service = new LocalService(new HindsightMeta(connections, database, peer));
      return (Service.Response)
          Service.class.getMethod("apply", request.getClass()).invoke(service, request);
    } catch (ReflectiveOperationException e) {
      // Every error from a session is a Refusal. Anything else means that a field is missing.
      throw e.getCause() instanceof HindsightMeta.Refusal refusal ? refusal.error : malformed();
    }
  }

  public static Service.Response error(SQLException e) {
    SQLException first =
        e instanceof BatchUpdateException && e.getNextException() != null
            ? e.getNextException()
            : e;
    return new Service.ErrorResponse(
        List.of(),
        first.getMessage(),
        Service.ErrorResponse.UNKNOWN_ERROR_CODE,
        requireNonNullElse(first.getSQLState(), Problem.INTERNAL_ERROR.sqlState()),
        AvaticaSeverity.ERROR,
        null);
  }

  public static SQLException malformed() {
    return Problem.PROTOCOL_VIOLATION.exception(
        "The request is not a well-formed Avatica message, in JSON or protobuf.");
  }
}
