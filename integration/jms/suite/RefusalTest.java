import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.*;

/** The exception for each refusal. The config gives these queues a max_backlog of 2, and limits a message to 8 MiB. */
@Tag("jmsgate")
class RefusalTest extends Case {
    @Test
    void fullQueueRefusesASend() throws JMSException {
        MessageProducer sender = session.createProducer(queue);
        send(queue, "a", "b");
        JMSException refusal = assertThrows(ResourceAllocationException.class, () -> sender.send(message("c")));
        assertTrue(refusal.getMessage().contains("max_backlog"), refusal.getMessage());
        sender.close();
        send(queue("other"), "the session goes on");
        expect(session.createConsumer(queue), "a", "b");
    }

    @Test
    void refusedAsyncSendReachesItsListener() throws Exception {
        AsyncSendTest.Completions completions = new AsyncSendTest.Completions();
        for (String number : numbers(3)) {
            producer.send(queue, message(number), completions);
        }
        assertEquals("0", next(completions.results));
        assertEquals("1", next(completions.results));
        assertInstanceOf(ResourceAllocationException.class, next(completions.results));
    }

    @Test
    void refusedSendFailsTheWholeCommit() throws JMSException {
        send(queue("in"), "in");
        Session transacted = connect().createSession(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = transacted.createConsumer(queue("in"));
        expect(consumer, "in");
        send(transacted, queue("other"), "dropped");
        send(transacted, queue, numbers(3));
        assertThrows(TransactionRolledBackException.class, transacted::commit);
        expectDelivery(consumer, "in", 2);
        send(transacted, queue("other"), "kept");
        transacted.commit();
        expectQueued(queue("other"), "kept");
        expectQueued(queue);
    }

    @Test
    void oversizedMessageIsRefusedAlone() throws JMSException {
        assertThrows(JMSException.class, () -> send(queue, "x".repeat(9 << 20)));
        expectQueued(queue);
    }

    @Test
    void patternIsNoPlaceToSend() throws JMSException {
        assertThrows(InvalidDestinationException.class, () -> send(topic(">"), "a"));
        assertThrows(InvalidDestinationException.class, () -> producer.send(topic(">"), message("a")));
        producer.send(queue, message("the producer goes on"));
        expectQueued(queue, "the producer goes on");
    }

    @Test
    void refusedUnconfirmedSendReachesTheExceptionListener() throws Exception {
        BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
        connection.setExceptionListener(failures::add);
        send(queue, "a", "b");
        producer.send(queue, message("c"), DeliveryMode.NON_PERSISTENT, 4, 0);
        assertInstanceOf(ResourceAllocationException.class, next(failures));
        MessageProducer waiting = connect("jms.forceSyncSend=true").createSession().createProducer(queue);
        assertThrows(ResourceAllocationException.class, () -> waiting.send(message("c"), DeliveryMode.NON_PERSISTENT, 4, 0));
    }

    @Test
    void selectorErrorGivesItsPosition() throws JMSException {
        Session unchecked = connect(NO_VALIDATION).createSession();
        JMSException refusal = assertThrows(JMSException.class, () -> unchecked.createConsumer(queue, "amount > > 1"));
        assertTrue(refusal.getMessage().contains("10"), refusal.getMessage());
    }
}
