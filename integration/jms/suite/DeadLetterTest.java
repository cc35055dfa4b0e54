import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** What counts as a failed delivery. The config gives these destinations three, with a short wait between. */
@Tag("jmsgate")
class DeadLetterTest extends Case {
    private static final int MAX_DELIVERIES = 3;

    private Queue deadLettersOf(String source) throws JMSException {
        return session.createQueue("DLQ." + source);
    }

    private Queue deadLetters() throws JMSException {
        return deadLettersOf(queue.getQueueName());
    }

    /** Throws at the text "poison", and reports each call as the text and its count. */
    private static BlockingQueue<String> listen(MessageConsumer consumer) throws JMSException {
        BlockingQueue<String> calls = new LinkedBlockingQueue<>();
        consumer.setMessageListener(listener(message -> {
            calls.add(message.getBody(String.class) + " " + message.getIntProperty("JMSXDeliveryCount"));
            if (message.getBody(String.class).equals("poison")) {
                throw new IllegalArgumentException("on purpose");
            }
        }));
        return calls;
    }

    @ParameterizedTest
    @CsvSource({"1,1000", "1,1", "1,0", "3,1000"})
    void throwingListenerEndsInTheDeadLetterQueue(int mode, int prefetch) throws Exception {
        send(queue, "before", "poison", "after");
        BlockingQueue<String> calls = listen(connect("jms.prefetchPolicy.all=" + prefetch).createSession(mode).createConsumer(queue));
        expect(consumer(deadLetters()), "poison");
        send(queue, "end");
        List<String> seen = Stream.generate(() -> assertDoesNotThrow(() -> next(calls))).limit(6).sorted().toList();
        assertEquals(List.of("after 1", "before 1", "end 1", "poison 1", "poison 2", "poison 3"), seen);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "shared", "durable"})
    void throwingSubscriberEndsInTheDeadLetterQueue(String kind) throws JMSException {
        Session own = connect().createSession();
        BlockingQueue<String> calls = listen(switch (kind) {
            case "plain" -> own.createConsumer(topic);
            case "shared" -> own.createSharedConsumer(topic, name);
            default -> own.createSharedDurableConsumer(topic, name);
        });
        send(topic, "poison");
        expect(consumer(deadLettersOf(topic.getTopicName())), "poison");
        assertEquals(List.of("poison 1", "poison 2", "poison 3"), List.copyOf(calls));
    }

    @Test
    void deadLetterIsTheOriginalAndSaysWhy() throws JMSException {
        MapMessage sent = session.createMapMessage();
        sent.setChar("c", 'x');
        sent.setShortProperty("n", (short) 1);
        sent.setJMSCorrelationID("request");
        producer.send(queue, sent, DeliveryMode.PERSISTENT, 6, 3_600_000);
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = transacted.createConsumer(queue);
        for (int i = 0; i < MAX_DELIVERIES; i++) {
            receive(consumer);
            transacted.rollback();
        }
        MapMessage dead = (MapMessage) receive(consumer(deadLetters()));
        assertEquals(List.of(sent.getJMSMessageID(), "request", 6, 'x', (short) 1),
            List.of(dead.getJMSMessageID(), dead.getJMSCorrelationID(), dead.getJMSPriority(), dead.getObject("c"), dead.getObjectProperty("n")));
        assertEquals(0, dead.getJMSExpiration(), "a dead letter does not expire");
        assertEquals("/queue/" + queue.getQueueName(), dead.getStringProperty("originalDestination"));
        assertNotNull(dead.getStringProperty("deadLetterReason"));
        expectOnly(consumer, queue);
    }

    @Test
    void deadLetterThatIsSentBackCanFailAgain() throws Exception {
        BlockingQueue<String> calls = listen(consumer(queue));
        MessageConsumer dead = consumer(deadLetters());
        send(queue, "poison");
        producer.send(queue, expect(dead, "poison"));
        expect(dead, "poison");
        assertEquals(List.of("poison 1", "poison 2", "poison 3", "poison 1", "poison 2", "poison 3"), List.copyOf(calls));
    }

    @Test
    void manyPoisonMessagesAreEachCounted() throws Exception {
        send(queue, Collections.nCopies(40, "poison").toArray(String[]::new));
        BlockingQueue<String> calls = listen(consumer(queue, "jms.prefetchPolicy.all=10"));
        expect(consumer(deadLetters()), Collections.nCopies(40, "poison").toArray(String[]::new));
        assertEquals(40 * MAX_DELIVERIES, calls.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 1000})
    void prefetchIsNotCountedWhenAListenerClosesItsConsumer(int prefetch) throws Exception {
        send(queue, numbers(5));
        BlockingQueue<Message> calls = new LinkedBlockingQueue<>();
        Connection own = connect("jms.prefetchPolicy.all=" + prefetch);
        for (String number : numbers(5)) {
            MessageConsumer consumer = own.createSession().createConsumer(queue);
            consumer.setMessageListener(listener(message -> {
                consumer.close();
                calls.add(message);
            }));
            Message got = next(calls);
            assertEquals(List.of(number, 1), List.of(got.getBody(String.class), got.getIntProperty("JMSXDeliveryCount")));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"consumer", "session", "connection"})
    void prefetchIsNotCountedAtAClose(String what) throws Exception {
        send(queue, numbers(10));
        for (int i = 0; i < 5; i++) {
            Connection own = connect();
            Session ownSession = own.createSession();
            MessageConsumer consumer = ownSession.createConsumer(queue);
            expectDelivery(consumer, "" + i, 1);
            (what.equals("consumer") ? consumer : what.equals("session") ? ownSession : own).close();
        }
        expectDelivery(consumer(queue), "5", 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
    void prefetchIsNotCountedWhenAConsumerClosesBeforeItSettles(int mode) throws JMSException {
        send(queue, numbers(6));
        Session own = connection.createSession(mode);
        for (String number : numbers(6)) {
            Message held;
            try (MessageConsumer consumer = own.createConsumer(queue)) {
                held = expectDelivery(consumer, number, 1);
            }
            if (own.getTransacted()) {
                own.commit();
            } else {
                held.acknowledge();
            }
        }
    }

    @Test
    void prefetchIsNotCountedAtARollback() throws JMSException {
        send(queue, "a", "b");
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = transacted.createConsumer(queue);
        expect(consumer, "a");
        transacted.commit();
        for (int i = 0; i < 2 * MAX_DELIVERIES; i++) {
            send(transacted, topic, "something to undo");
            transacted.rollback();
        }
        expectDelivery(consumer, "b", 1);
    }

    /** A timed-out receive drains the link, as a consumer does before it releases its prefetch. */
    @Test
    void listenerIsCountedAfterATimedOutReceive() throws JMSException {
        MessageConsumer consumer = consumer(queue);
        assertNull(consumer.receive(20));
        BlockingQueue<String> calls = listen(consumer);
        send(queue, "poison");
        expect(consumer(deadLetters()), "poison");
        assertEquals(MAX_DELIVERIES, calls.size());
    }

    @Test
    void lostConnectionsBlameOnlyTheOldestMessage() throws Exception {
        queue = queue("undelayed"); // or the second message could pass the first, and become the oldest
        send(queue, "poison", "innocent");
        for (int i = 0; i < MAX_DELIVERIES; i++) {
            try (Cable cable = new Cable()) {
                receive(started(Server.factory(cable.url())).createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(queue));
            }
            awaitQueued(i < MAX_DELIVERIES - 1 ? List.of("poison", "innocent") : List.of("innocent"));
        }
        expect(consumer(deadLetters()), "poison");
        expectQueued(queue, "innocent");
    }

    private void awaitQueued(List<String> wanted) throws Exception {
        long deadline = System.currentTimeMillis() + PATIENCE;
        for (List<String> found; !(found = texts(session.createBrowser(queue))).equals(wanted); Thread.sleep(20)) {
            assertTrue(System.currentTimeMillis() < deadline, "the queue holds " + found);
        }
    }

    @Test
    void clientsRedeliveryPolicyCanDeadLetterSooner() throws JMSException {
        send(queue, "poison");
        Session manual = connect("jms.redeliveryPolicy.maxRedeliveries=1", "jms.redeliveryPolicy.outcome=REJECTED")
            .createSession(Session.CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = manual.createConsumer(queue);
        for (int count = 1; count <= 2; count++) {
            expectDelivery(consumer, "poison", count);
            manual.recover();
        }
        expectOnly(consumer, queue);
        expect(consumer(deadLetters()), "poison");
    }

    @Test
    void messageThatOneConsumerGivesUpGoesToAnother() throws JMSException {
        send(queue, "hard");
        Session transacted = connect("jms.redeliveryPolicy.maxRedeliveries=0").createSession(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = transacted.createConsumer(queue);
        expect(consumer, "hard");
        transacted.rollback();
        expectOnly(consumer, queue);
        expect(consumer(queue), "hard");
    }
}
