import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** Acknowledgement and redelivery (§3.5.11, §6.2.10, §6.2.11, §8.7, §8.8). */
class AcknowledgeTest extends Case {
    private Session manual() throws JMSException {
        return connect().createSession(Session.CLIENT_ACKNOWLEDGE);
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE})
    void receivedMessagesAreGoneAndPrefetchedOnesAreNew(int mode) throws JMSException {
        send(queue, "a", "b", "c");
        try (Connection first = connect()) {
            expectDelivery(first.createSession(mode).createConsumer(queue), "a", 1);
        }
        MessageConsumer second = consumer(queue);
        expectDelivery(second, "b", 1);
        expectDelivery(second, "c", 1);
        expectOnly(second, queue);
    }

    @Test
    void acknowledgeCoversTheWholeSession() throws JMSException {
        send(queue, "a", "b", "c");
        send(queue("other"), "x");
        try (Session manual = manual()) {
            MessageConsumer consumer = manual.createConsumer(queue);
            Message first = expect(consumer, "a");
            expect(consumer, "b");
            expect(manual.createConsumer(queue("other")), "x");
            first.acknowledge();
        }
        expectQueued(queue, "c");
        expectQueued(queue("other"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"session", "connection"})
    void closingAcknowledgesNothing(String what) throws Exception {
        send(queue, "a", "b", "prefetched");
        Connection first = connect();
        Session manual = first.createSession(Session.CLIENT_ACKNOWLEDGE);
        expect(manual.createConsumer(queue), "a", "b");
        (what.equals("session") ? manual : first).close();
        MessageConsumer second = consumer(queue);
        expectDelivery(second, "a", 2);
        expectDelivery(second, "b", 2);
        expectDelivery(second, "prefetched", 1);
    }

    @Test
    void acknowledgesAfterItsConsumerHasClosed() throws JMSException {
        send(queue, "a", "prefetched");
        try (Session manual = manual()) {
            MessageConsumer consumer = manual.createConsumer(queue);
            Message held = expect(consumer, "a");
            consumer.close();
            try (MessageConsumer other = consumer(queue)) {
                expectDelivery(other, "prefetched", 1);
            }
            held.acknowledge();
        }
        expectQueued(queue);
    }

    @Test
    void recoverRestartsAtTheFirstUnacknowledged() throws JMSException {
        send(queue, "a", "b", "c", "d");
        try (Session manual = manual()) {
            MessageConsumer consumer = manual.createConsumer(queue);
            expect(consumer, "a").acknowledge();
            expect(consumer, "b", "c");
            manual.recover();
            expectDelivery(consumer, "b", 2);
            expectDelivery(consumer, "c", 2);
            expectDelivery(consumer, "d", 1).acknowledge();
        }
        expectQueued(queue);
    }

    @Test
    void redeliveredMessageIsTheOriginal() throws JMSException {
        Message sent = message("a", "n", (short) 1);
        sent.setJMSCorrelationID("c");
        sent.setJMSType("t");
        sent.setJMSReplyTo(topic);
        producer.send(queue, sent, DeliveryMode.PERSISTENT, 6, 3_600_000);
        for (int count = 1; count <= 3; count++) {
            try (Session manual = manual()) {
                Message got = expectDelivery(manual.createConsumer(queue), "a", count);
                assertEquals(MessageTest.headers(sent), MessageTest.headers(got));
                assertEquals((short) 1, got.getObjectProperty("n"));
            }
        }
    }

    @Test
    void eachSubscriptionCountsForItself() throws JMSException {
        session.createSharedDurableConsumer(topic, name + ".calm").close();
        try (Session manual = manual()) {
            MessageConsumer failing = manual.createSharedDurableConsumer(topic, name);
            send(topic, "a");
            expect(failing, "a");
        }
        expectDelivery(session.createSharedDurableConsumer(topic, name), "a", 2);
        expectDelivery(session.createSharedDurableConsumer(topic, name + ".calm"), "a", 1);
    }

    @Test
    void lostConnectionRedelivers() throws Exception {
        send(queue, "a");
        Cable cable = closeLater(new Cable());
        expect(started(Server.factory(cable.url())).createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(queue), "a");
        cable.close();
        expectDelivery(consumer(queue), "a", 2);
    }

    /** The listener throws at its first message, and reports each call. */
    private BlockingQueue<Message> throwOnce(Session on, Destination source) throws JMSException {
        BlockingQueue<Message> calls = new LinkedBlockingQueue<>();
        AtomicBoolean thrown = new AtomicBoolean();
        on.createConsumer(source).setMessageListener(message -> {
            calls.add(message);
            if (!thrown.getAndSet(true)) {
                throw new IllegalArgumentException("on purpose");
            }
        });
        return calls;
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE})
    void throwingListenerGetsTheMessageAgain(int mode) throws Exception {
        for (Destination source : List.of(queue, topic)) {
            BlockingQueue<Message> calls = throwOnce(connect().createSession(mode), source);
            send(source, "a");
            assertEquals(next(calls).getJMSMessageID(), next(calls).getJMSMessageID());
        }
    }

    @Test
    void throwingListenerSeesTheRedeliveryCounted() throws Exception {
        BlockingQueue<Message> calls = throwOnce(connect().createSession(), queue);
        send(queue, "a");
        assertFalse(next(calls).getJMSRedelivered());
        assertEquals(2, next(calls).getIntProperty("JMSXDeliveryCount"));
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
    void throwingListenerThatAcknowledgesItselfGetsTheNextMessage(int mode) throws Exception {
        try (Session listening = connect().createSession(mode)) {
            BlockingQueue<Message> calls = throwOnce(listening, queue);
            send(queue, "a", "b");
            assertEquals("a", next(calls).getBody(String.class));
            assertEquals("b", next(calls).getBody(String.class));
        }
        expectDelivery(consumer(queue), "a", 2);
    }
}
