import jakarta.jms.*;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Four producers and four consumers on a new queue, each with its own connection. */
final class Run implements AutoCloseable {
    private static final int CLIENTS = 4, BATCH = 100, UNCONFIRMED = 500;
    /** Bounds the time that a server which favours producers needs to catch up. */
    private static final int BACKLOG = 40_000;

    private final Ledger ledger = new Ledger(CLIENTS);
    private final Semaphore room = new Semaphore(BACKLOG);
    private final List<Connection> connections = new ArrayList<>();
    private final List<Task> producers = new ArrayList<>();
    private final List<Thread> readers = new ArrayList<>();
    private final int[] sent = new int[CLIENTS];
    private volatile boolean sending = true, receiving = true;

    private interface Task {
        void run() throws Exception;
    }

    Run(ConnectionFactory factory, String name, boolean transacted) throws JMSException {
        for (int i = 0; i < CLIENTS; i++) {
            Session in = connect(factory, transacted), out = connect(factory, transacted);
            MessageConsumer consumer = in.createConsumer(in.createQueue(name));
            MessageProducer producer = out.createProducer(out.createQueue(name));
            int id = i;
            if (transacted) {
                readers.add(start(() -> receiveInBatches(in, consumer)));
                producers.add(() -> sendInBatches(out, producer, id));
            } else {
                listen(consumer);
                producers.add(() -> sendAsynchronously(out, producer, id));
            }
        }
    }

    private Session connect(ConnectionFactory factory, boolean transacted) throws JMSException {
        Connection connection = factory.createConnection();
        connections.add(connection);
        connection.setExceptionListener(Run::fail);
        connection.start();
        return connection.createSession(transacted ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
    }

    /** Sends for that long, waits until all is confirmed and consumed, and returns how much that was. */
    long deliverFor(Duration duration) throws InterruptedException {
        List<Thread> threads = producers.stream().map(Run::start).toList();
        Thread.sleep(duration.toMillis());
        sending = false;
        long total = 0;
        for (int id = 0; id < CLIENTS; id++) {
            threads.get(id).join();
            total += sent[id];
        }
        take(room, BACKLOG);
        for (int id = 0; id < CLIENTS; id++) {
            ledger.requireAll(id, sent[id]);
        }
        return total;
    }

    private void sendAsynchronously(Session session, MessageProducer producer, int id) throws Exception {
        Semaphore window = new Semaphore(UNCONFIRMED);
        CompletionListener confirmations = new CompletionListener() {
            @Override
            public void onCompletion(Message message) {
                window.release();
            }

            @Override
            public void onException(Message message, Exception refusal) {
                fail(refusal);
            }
        };
        while (sending) {
            take(window, 1);
            take(room, 1);
            producer.send(ledger.message(session, id, sent[id]++), confirmations);
        }
        take(window, UNCONFIRMED);
    }

    private void sendInBatches(Session session, MessageProducer producer, int id) throws Exception {
        while (sending) {
            take(room, BATCH);
            for (int i = 0; i < BATCH; i++) {
                producer.send(ledger.message(session, id, sent[id]++));
            }
            session.commit();
        }
    }

    private void listen(MessageConsumer consumer) throws JMSException {
        int[] next = new int[CLIENTS];
        consumer.setMessageListener(message -> {
            try {
                ledger.enter(message, next);
                room.release();
            } catch (JMSException | RuntimeException | AssertionError e) {
                fail(e);
            }
        });
    }

    /** Commits a short batch only once the producers have stopped. */
    private void receiveInBatches(Session session, MessageConsumer consumer) throws JMSException {
        int[] next = new int[CLIENTS];
        int uncommitted = 0;
        while (receiving) {
            Message message = consumer.receive(20);
            if (message != null) {
                ledger.enter(message, next);
                uncommitted++;
            }
            if (uncommitted == BATCH || uncommitted > 0 && message == null && !sending) {
                session.commit();
                room.release(uncommitted);
                uncommitted = 0;
            }
        }
    }

    private static void take(Semaphore permits, int count) throws InterruptedException {
        if (!permits.tryAcquire(count, 30, TimeUnit.SECONDS)) {
            fail(new AssertionError("a confirmation or a delivery is missing after 30 s"));
        }
    }

    private static Thread start(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception | AssertionError e) {
                fail(e);
            }
        });
        thread.start();
        return thread;
    }

    private static void fail(Throwable cause) {
        cause.printStackTrace();
        Runtime.getRuntime().halt(1);
    }

    @Override
    public void close() throws JMSException, InterruptedException {
        receiving = false;
        for (Thread reader : readers) {
            reader.join();
        }
        for (Connection connection : connections) {
            connection.close();
        }
    }
}
