import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.util.IntrospectionSupport;

/**
 * Runs ActiveMQ Classic in the current folder. Each argument is connector=URL, policy.PROPERTY=VALUE
 * for all destinations, or PROPERTY=VALUE for the broker.
 *
 * <p>The store is KahaDB with its defaults, as in the distribution's activemq.xml. That file's
 * pending-message limit on topics is left out, since it drops messages and the benchmark fails a
 * run that loses any.
 */
public final class Classic {
    public static void main(String[] args) throws Exception {
        SSLContext.setDefault(tlsContext());
        BrokerService broker = new BrokerService();
        broker.setDataDirectoryFile(new File("data"));
        broker.getManagementContext().setCreateConnector(false);
        broker.getSystemUsage().getMemoryUsage().setPercentOfJvmHeap(70);
        for (String arg : args) {
            String[] setting = arg.split("=", 2);
            if (setting[0].equals("connector")) {
                broker.addConnector(setting[1]);
            } else if (setting[0].startsWith("policy.")) {
                set(defaultPolicy(broker), setting[0].substring("policy.".length()), setting[1]);
            } else {
                set(broker, setting[0], setting[1]);
            }
        }
        broker.start();
        broker.waitUntilStopped();
    }

    private static void set(Object target, String property, String value) {
        if (!IntrospectionSupport.setProperty(target, property, value)) {
            throw new IllegalArgumentException("cannot set " + property + " to " + value);
        }
    }

    private static PolicyEntry defaultPolicy(BrokerService broker) {
        if (broker.getDestinationPolicy() == null) {
            PolicyMap policies = new PolicyMap();
            policies.setDefaultEntry(new PolicyEntry());
            broker.setDestinationPolicy(policies);
        }
        return broker.getDestinationPolicy().getDefaultEntry();
    }

    private static SSLContext tlsContext() throws Exception {
        PrivateKey key = KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(
                Base64.getMimeDecoder().decode(Files.readString(Path.of("key.pem")).replaceAll("-----.*-----", ""))));
        Certificate certificate = CertificateFactory.getInstance("X.509").generateCertificate(Files.newInputStream(Path.of("cert.pem")));
        char[] password = "unused".toCharArray();
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry("server", key, password, new Certificate[] {certificate});
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(factory.getKeyManagers(), null, null);
        return context;
    }
}
