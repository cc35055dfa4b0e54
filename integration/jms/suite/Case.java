import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.*;

/** Gives each case a started connection, and a queue and a topic that no other case uses. */
abstract class Case {
    /** Turns a hang into a failure. No passing case waits for it. */
    static final long PATIENCE = Long.getLong("suite.patience", 60_000);
    static final String PREFETCH_NONE = "jms.prefetchPolicy.all=0";
    /** Leaves selectors to the server; the client's own parser refuses some valid ones. */
    static final String NO_VALIDATION = "jms.validateSelector=false";
    /** Leaves expiry to the server. */
    static final String NO_LOCAL_EXPIRY = "jms.localMessageExpiry=false";

    private static final AtomicInteger CASES = new AtomicInteger();
    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

    /** Also serves as a client id or a subscription's name. */
    String name;
    Connection connection;
    Session session;
    Queue queue;
    Topic topic;
    /** Sends to any destination. */
    MessageProducer producer;

    @BeforeEach
    void open(TestInfo test) throws JMSException {
        String group = test.getTestClass().orElseThrow().getSimpleName();
        name = Server.setting("prefix") + group + "." + CASES.incrementAndGet();
        connection = connect();
        session = connection.createSession();
        producer = session.createProducer(null);
        queue = queue("queue");
        topic = topic("topic");
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    Queue queue(String last) throws JMSException {
        return session.createQueue(name + "." + last);
    }

    Topic topic(String last) throws JMSException {
        return session.createTopic(name + "." + last);
    }

    static ConnectionFactory factory(String... options) {
        return Server.factory(Server.URL + "?" + String.join("&", options));
    }

    Connection connect(String... options) throws JMSException {
        return started(factory(options));
    }

    Connection started(ConnectionFactory factory) throws JMSException {
        Connection started = closeLater(factory.createConnection());
        started.start();
        return started;
    }

    Connection connectAs(String clientId) throws JMSException {
        return connect("jms.clientID=" + clientId);
    }

    /** A consumer on a connection of its own. */
    MessageConsumer consumer(Destination source, String... options) throws JMSException {
        return connect(options).createSession().createConsumer(source);
    }

    /** A text message with properties, given as names and values in turn. */
    TextMessage message(String text, Object... properties) throws JMSException {
        TextMessage message = session.createTextMessage(text);
        for (int i = 0; i < properties.length; i += 2) {
            message.setObjectProperty((String) properties[i], properties[i + 1]);
        }
        return message;
    }

    void send(Destination destination, String... texts) throws JMSException {
        send(session, destination, texts);
    }

    static void send(Session through, Destination destination, String... texts) throws JMSException {
        try (MessageProducer sender = through.createProducer(destination)) {
            for (String text : texts) {
                sender.send(through.createTextMessage(text));
            }
        }
    }

    /** Sends a message through the queue. */
    <M extends Message> M roundTrip(Message sent, Class<M> kind) throws JMSException {
        producer.send(queue, sent);
        try (MessageConsumer consumer = session.createConsumer(queue)) {
            return assertInstanceOf(kind, receive(consumer));
        }
    }

    static Message receive(MessageConsumer consumer) throws JMSException {
        Message message = consumer.receive(PATIENCE);
        assertNotNull(message, "no message came");
        return message;
    }

    /** Receives these texts in order, and returns the last message. */
    static Message expect(MessageConsumer consumer, String... texts) throws JMSException {
        Message last = null;
        for (String text : texts) {
            last = receive(consumer);
            assertEquals(text, last.getBody(String.class));
        }
        return last;
    }

    static Message expectDelivery(MessageConsumer consumer, String text, int count) throws JMSException {
        Message message = expect(consumer, text);
        assertEquals(count, message.getIntProperty("JMSXDeliveryCount"), "JMSXDeliveryCount of " + text);
        assertEquals(count > 1, message.getJMSRedelivered(), "JMSRedelivered of " + text);
        return message;
    }

    /** Shows that these texts are all there is, by a last message that must follow them. */
    void expectOnly(MessageConsumer consumer, Destination source, String... texts) throws JMSException {
        expect(consumer, texts);
        send(source, "end");
        expect(consumer, "end");
        assertNull(consumer.receiveNoWait());
    }

    /** Empties a queue that must hold just these texts. */
    void expectQueued(Queue source, String... texts) throws JMSException {
        try (MessageConsumer consumer = consumer(source)) {
            expectOnly(consumer, source, texts);
        }
    }

    static List<String> texts(QueueBrowser browser) throws JMSException {
        try (browser) {
            List<String> texts = new ArrayList<>();
            for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); ) {
                texts.add(((Message) all.nextElement()).getBody(String.class));
            }
            return texts;
        }
    }

    static String[] numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
    }

    static <T> T next(BlockingQueue<T> events) throws InterruptedException {
        T event = events.poll(PATIENCE, TimeUnit.MILLISECONDS);
        assertNotNull(event, "nothing happened");
        return event;
    }

    /** For cases about the clock itself. */
    static void waitUntilAfter(long time) throws InterruptedException {
        Thread.sleep(Math.max(0, time + 50 - System.currentTimeMillis()));
    }

    interface Handler {
        void handle(Message message) throws JMSException;
    }

    static MessageListener listener(Handler handler) {
        return message -> {
            try {
                handler.handle(message);
            } catch (JMSException e) {
                throw new AssertionError(e);
            }
        };
    }
}
