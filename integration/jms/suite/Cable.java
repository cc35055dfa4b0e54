import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A way to the server that can be cut, so that neither side gets a goodbye. */
final class Cable implements AutoCloseable {
    private final ServerSocket entrance = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    private interface Io {
        void run() throws IOException;
    }

    Cable() throws IOException {
        URI server = URI.create(Server.URL);
        inBackground(() -> {
            Socket near = entrance.accept();
            Socket far = new Socket(server.getHost(), server.getPort());
            sockets.addAll(List.of(near, far));
            inBackground(() -> near.getInputStream().transferTo(far.getOutputStream()));
            far.getInputStream().transferTo(near.getOutputStream());
        });
    }

    /** Good for one connection. */
    String url() {
        return "amqp://127.0.0.1:" + entrance.getLocalPort();
    }

    private static void inBackground(Io io) {
        new Thread(() -> {
            try {
                io.run();
            } catch (IOException cut) {
                // That is how it ends.
            }
        }).start();
    }

    @Override
    public void close() throws IOException {
        entrance.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
