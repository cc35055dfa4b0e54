import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.io.TempDir;

/** amqps, with a certificate that signs itself. */
@Tag("jmsgate")
class TlsTest extends Case {
    private final String url = Server.setting("tlsUrl");

    @Test
    void trustingClientTalksToPlainOnes(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("trust.p12");
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        try (InputStream pem = Files.newInputStream(Path.of(Server.setting("certificate"))); OutputStream out = Files.newOutputStream(file)) {
            store.setCertificateEntry("jmsgate", CertificateFactory.getInstance("X.509").generateCertificate(pem));
            store.store(out, "changeit".toCharArray());
        }
        Session secure = started(Server.factory(url + "?transport.trustStoreLocation=" + file + "&transport.trustStorePassword=changeit")).createSession();
        String large = "x".repeat(1 << 20);
        send(secure, queue, "a");
        send(queue, large);
        expect(secure.createConsumer(queue), "a", large);
    }

    @Test
    void othersFailAtOnce() {
        assertThrows(JMSException.class, () -> started(Server.factory(url)));
        assertThrows(JMSException.class, () -> started(Server.factory(url.replace("amqps:", "amqp:"))));
    }
}
