import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.*;

/** Sends with a CompletionListener (§7.3). */
class AsyncSendTest extends Case {
    private final Completions completions = new Completions();

    /** Collects the text of each completed message, or the exception. */
    static final class Completions implements CompletionListener {
        final BlockingQueue<Object> results = new LinkedBlockingQueue<>();

        @Override
        public void onCompletion(Message message) {
            listener(completed -> results.add(completed.getBody(String.class))).onMessage(message);
        }

        @Override
        public void onException(Message message, Exception exception) {
            results.add(exception);
        }
    }

    private void sendAsync(MessageProducer sender, int count) throws JMSException {
        for (String number : numbers(count)) {
            sender.send(message(number), completions);
        }
    }

    @Test
    void completesInOrderOnceStored() throws Exception {
        sendAsync(session.createProducer(queue), 200);
        for (String number : numbers(200)) {
            assertEquals(number, next(completions.results));
        }
        assertEquals(List.of(numbers(200)), texts(connect().createSession().createBrowser(queue)));
    }

    @Test
    void mixesWithSynchronousSends() throws JMSException {
        for (int i = 0; i < 20; i += 2) {
            producer.send(queue, message("" + i), completions);
            producer.send(queue, message("" + (i + 1)));
        }
        expectQueued(queue, numbers(20));
    }

    @Test
    void closeWaitsForCompletions() throws JMSException {
        Session sending = connect().createSession();
        sendAsync(sending.createProducer(queue), 50);
        sending.close();
        assertEquals(List.of(numbers(50)), new ArrayList<>(completions.results));
        expectQueued(queue, numbers(50));
    }

    @Test
    void commitIncludesSendsInFlight() throws Exception {
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        sendAsync(transacted.createProducer(queue), 50);
        transacted.commit();
        for (String number : numbers(50)) {
            assertEquals(number, next(completions.results));
        }
        expectQueued(queue, numbers(50));
    }

    @Test
    void rollbackIncludesSendsInFlight() throws JMSException {
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        sendAsync(transacted.createProducer(queue), 50);
        transacted.rollback();
        expectQueued(queue);
    }

    @Test
    void connectionCloseKeepsUnconfirmedSends() throws JMSException {
        try (Connection sending = connect("jms.forceAsyncSend=true")) {
            MessageProducer sender = sending.createSession().createProducer(queue);
            for (String number : numbers(50)) {
                sender.send(message(number));
            }
        }
        expectQueued(queue, numbers(50));
    }
}
