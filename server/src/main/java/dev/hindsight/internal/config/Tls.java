package dev.hindsight.internal.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Loads the server's certificate and key. */
public final class Tls {
  private static final Pattern KEY =
      Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-----END PRIVATE KEY-----");

  private static final Map<String, String> SIGNATURES =
      Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");

  private Tls() {}

  /**
   * The TLS context for a listener, or none if it may run without TLS. The rule is the same for
   * every port.
   */
  public static Optional<SSLContext> context(ServerSettings settings) throws StartupException {
    Path chain = settings.tlsCert();
    Path key = settings.tlsKey();
    if (chain != null && key != null) {
      try {
        return Optional.of(load(chain, key));
      } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
        throw new StartupException(
            "TLS cannot be set up from %s and %s: %s".formatted(chain, key, e), e);
      }
    }
    if (chain != null || key != null) {
      throw new StartupException("TLS needs both --tls-cert and --tls-key.");
    }
    if (!settings.bind().isLoopbackAddress() && !settings.allowPlaintext()) {
      throw new StartupException(
          "Listening on %s without TLS would send passwords in the clear. Give --tls-cert and --tls-key, or --allow-plaintext."
              .formatted(settings.bind().getHostAddress()));
    }
    return Optional.empty();
  }

  private static SSLContext load(Path chainFile, Path keyFile)
      throws IOException, GeneralSecurityException, StartupException {
    Certificate[] chain;
    try (InputStream in = Files.newInputStream(chainFile)) {
      chain =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(in)
              .toArray(Certificate[]::new);
    }
    if (chain.length == 0) {
      throw new StartupException(chainFile + " holds no certificate.");
    }
    Matcher pem = KEY.matcher(Files.readString(keyFile, ISO_8859_1));
    if (!pem.find()) {
      throw new StartupException(
          keyFile
              + " holds no unencrypted PKCS #8 key. Convert it with: openssl pkcs8 -topk8 -nocrypt");
    }
    String algorithm = chain[0].getPublicKey().getAlgorithm();
    PrivateKey key =
        KeyFactory.getInstance(algorithm)
            .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.group(1))));
    if (!belongsTo(key, chain[0], SIGNATURES.getOrDefault(algorithm, algorithm))) {
      throw new StartupException(
          "The key in " + keyFile + " is not that of the first certificate in " + chainFile + ".");
    }
    char[] noPassword = {};
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry("server", key, noPassword, chain);
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, noPassword);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }

  /** Java would otherwise start with a wrong key, and fail every handshake. */
  private static boolean belongsTo(PrivateKey key, Certificate certificate, String algorithm)
      throws GeneralSecurityException {
    Signature signature = Signature.getInstance(algorithm);
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    return signature.verify(signed);
  }
}
