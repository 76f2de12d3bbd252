package dev.hindsight.internal.http.avatica;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import org.apache.calcite.avatica.proto.Common.WireMessage;
import org.apache.calcite.avatica.proto.Requests.ExecuteRequest;
import org.apache.calcite.avatica.remote.JsonService;
import org.apache.calcite.avatica.remote.ProtobufTranslationImpl;
import org.apache.calcite.avatica.remote.Service;

/**
 * Avatica's two encodings. Both drop the signature that a client sends back with a statement: it
 * can name a class, which Avatica would load while reading it.
 */
public enum Serialization {
  JSON("application/json") {
    @Override
    Service.Request read(byte[] body) throws IOException {
      JsonNode request = JsonService.MAPPER.readTree(body);
      if (request.get("statementHandle") instanceof ObjectNode handle) {
        handle.putNull("signature");
      }
      Service.Request parsed = JsonService.MAPPER.treeToValue(request, Service.Request.class);
      // Avatica reads any request that it does not know as a SchemasRequest.
      if (parsed instanceof Service.SchemasRequest
          && !request.path("request").asText().equals("getSchemas")) {
        throw new IOException("unknown request");
      }
      return parsed;
    }

    @Override
    public byte[] write(Service.Response response) throws IOException {
      return JsonService.MAPPER.writeValueAsBytes(response);
    }
  },

  PROTOBUF("application/octet-stream") {
    @Override
    Service.Request read(byte[] body) throws IOException {
      WireMessage message = WireMessage.parseFrom(body);

      if (message.getName().equals(ExecuteRequest.class.getName())) {
        ExecuteRequest.Builder request =
            ExecuteRequest.parseFrom(message.getWrappedMessage()).toBuilder();
        request.getStatementHandleBuilder().clearSignature();
        message = message.toBuilder().setWrappedMessage(request.build().toByteString()).build();
      }
      return new ProtobufTranslationImpl().parseRequest(message.toByteArray());
    }

    @Override
    public byte[] write(Service.Response response) throws IOException {
      return new ProtobufTranslationImpl().serializeResponse(response);
    }
  };

  private final String contentType;

  Serialization(String contentType) {
    this.contentType = contentType;
  }

  /** Goes by the body's first byte, since Avatica's client labels both encodings alike. */
  public static Serialization of(int firstByte) {
    return firstByte == '{' ? JSON : PROTOBUF;
  }

  public String contentType() {
    return contentType;
  }

  abstract Service.Request read(byte[] body) throws IOException;

  public abstract byte[] write(Service.Response response) throws IOException;
}
