import jakarta.jms.ConnectionFactory;
import java.io.IOException;
import java.util.Objects;
import org.apache.qpid.jms.JmsConnectionFactory;

/** The server under test, which the Go test describes in system properties. */
final class Server {
    static final String USER = setting("user");
    static final String PASSWORD = setting("password");
    static final String URL = setting("url");

    private Server() {}

    static String setting(String name) {
        return Objects.requireNonNull(System.getProperty("suite." + name), "-Dsuite." + name + " is not set");
    }

    static ConnectionFactory factory(String url) {
        return new JmsConnectionFactory(USER, PASSWORD, url);
    }

    /** Has the Go test kill the server outright, and returns once it runs again. */
    static void crash() throws IOException {
        System.out.println("crash the server");
        if (System.in.read() < 0) {
            throw new IOException("nobody restarted the server");
        }
    }
}
