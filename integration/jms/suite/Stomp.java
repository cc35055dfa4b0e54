import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** A STOMP 1.0 client that waits for a receipt after each frame. */
final class Stomp implements AutoCloseable {
    record Frame(String command, Map<String, String> headers, byte[] body) {
        String text() {
            return new String(body, UTF_8);
        }
    }

    private final Socket socket = new Socket("127.0.0.1", Integer.parseInt(Server.setting("stompPort")));
    private final InputStream input = new BufferedInputStream(socket.getInputStream());
    private final Deque<Frame> messages = new ArrayDeque<>();

    Stomp() throws IOException {
        socket.setSoTimeout((int) Case.PATIENCE);
        write("CONNECT\nlogin:" + Server.USER + "\npasscode:" + Server.PASSWORD + "\n\n");
        assertEquals("CONNECTED", read().command);
    }

    void subscribe(String destination, String... headers) throws IOException {
        request("SUBSCRIBE\nid:" + destination, destination, headers, "");
    }

    void send(String destination, String body, String... headers) throws IOException {
        request("SEND", destination, headers, body);
    }

    Frame receive() throws IOException {
        return messages.isEmpty() ? read() : messages.remove();
    }

    private void request(String start, String destination, String[] headers, String body) throws IOException {
        String more = headers.length == 0 ? "" : String.join("\n", headers) + "\n";
        write(start + "\nreceipt:r\ndestination:" + destination + "\n" + more + "\n" + body);
        for (Frame frame; !(frame = read()).command.equals("RECEIPT"); ) {
            messages.add(frame);
        }
    }

    private void write(String frame) throws IOException {
        socket.getOutputStream().write((frame + "\0").getBytes(UTF_8));
    }

    private Frame read() throws IOException {
        String command = "";
        while (command.isEmpty()) {
            command = readUpTo('\n').toString(UTF_8);
        }
        Map<String, String> headers = new HashMap<>();
        for (String line; !(line = readUpTo('\n').toString(UTF_8)).isEmpty(); ) {
            String[] header = line.split(":", 2);
            headers.putIfAbsent(header[0], header[1]);
        }
        assertNotEquals("ERROR", command, headers::toString);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        body.write(input.readNBytes(Integer.parseInt(headers.getOrDefault("content-length", "0"))));
        readUpTo(0).writeTo(body);
        return new Frame(command, headers, body.toByteArray());
    }

    private ByteArrayOutputStream readUpTo(int end) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int next; (next = input.read()) != end; bytes.write(next)) {
            if (next < 0) {
                throw new EOFException();
            }
        }
        return bytes;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
