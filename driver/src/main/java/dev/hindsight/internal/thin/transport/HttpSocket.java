package dev.hindsight.internal.thin.transport;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.Envelope;
import dev.hindsight.internal.thin.message.ThinReply;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.sql.SQLException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/**
 * HTTP over one socket. There is no pool, no redirect and no retry, so a request is sent at most
 * once. Only {@link #close} may be called from a second thread.
 */
final class HttpSocket implements AutoCloseable {
  private static final Http1Config LIMITS =
      Http1Config.custom().setMaxLineLength(8192).setMaxHeaderCount(100).build();

  private final Socket socket = new Socket();
  private final DefaultBHttpClientConnection http = new DefaultBHttpClientConnection(LIMITS);
  private final String address;

  HttpSocket(ThinUrl url) throws SQLException {
    address = url.address();
    int timeout = url.number("connectTimeout", 10) * 1000;
    boolean tls = url.tls();
    try {
      socket.setTcpNoDelay(true);
      socket.setKeepAlive(true);
      socket.setSoTimeout(timeout);
      socket.connect(new InetSocketAddress(url.host(), url.port()), timeout);
      http.bind(tls ? secure(url) : socket);
    } catch (IOException | GeneralSecurityException e) {
      close();
      throw Problem.CANNOT_CONNECT.exception(
          "Could not reach the Hindsight server at %s%s (%s). Check that it runs there%s."
              .formatted(
                  address,
                  tls ? " with TLS" : "",
                  e,
                  tls ? " with a certificate for that name, which sslrootcert trusts" : ""),
          e);
    }
  }

  ThinReply post(byte[] body, int timeoutMillis) throws IOException {
    ClassicHttpRequest request = new BasicClassicHttpRequest("POST", "/");
    request.addHeader("Host", address);
    request.addHeader("Content-Type", "application/octet-stream");
    request.addHeader("Content-Length", body.length);
    request.setEntity(new ByteArrayEntity(body, ContentType.APPLICATION_OCTET_STREAM));
    socket.setSoTimeout(timeoutMillis);
    try {
      http.sendRequestHeader(request);
      http.sendRequestEntity(request);
      http.flush();
      ClassicHttpResponse response = http.receiveResponseHeader();
      if (response == null) {
        throw new EOFException("the server closed the socket");
      }
      http.receiveResponseEntity(response);
      HttpEntity entity = response.getEntity();
      if (entity == null || !"application/octet-stream".equals(entity.getContentType())) {
        throw new IOException("HTTP " + response.getCode() + " is not a Hindsight server's reply");
      }
      return Envelope.reply(EntityUtils.toByteArray(entity));
    } catch (HttpException e) {
      throw new IOException("the reply is not HTTP", e);
    }
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      // The socket is unusable either way.
    }
  }

  private Socket secure(ThinUrl url) throws IOException, GeneralSecurityException {
    String roots = url.local().get("sslrootcert");
    SSLContext context = roots == null ? SSLContext.getDefault() : trusting(Path.of(roots));
    SSLSocket secured =
        (SSLSocket) context.getSocketFactory().createSocket(socket, url.host(), url.port(), true);
    SSLParameters parameters = secured.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    secured.setSSLParameters(parameters);
    secured.startHandshake();
    return secured;
  }

  private static SSLContext trusting(Path pem) throws IOException, GeneralSecurityException {
    KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
    roots.load(null, null);
    try (InputStream in = Files.newInputStream(pem)) {
      for (Certificate root : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        roots.setCertificateEntry("root" + roots.size(), root);
      }
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }
}
