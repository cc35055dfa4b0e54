import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** Transacted sessions (§6.2.7). */
class TransactionTest extends Case {
    private Session transacted;

    @BeforeEach
    void begin() throws JMSException {
        transacted = connection.createSession(Session.SESSION_TRANSACTED);
    }

    @Test
    void sendsShowAtCommit() throws JMSException {
        MessageConsumer consumer = consumer(queue);
        send(transacted, queue, "a", "b");
        expectOnly(consumer, queue);
        transacted.commit();
        expectOnly(consumer, queue, "a", "b");
    }

    @Test
    void eachEndStartsTheNext() throws JMSException {
        transacted.commit();
        transacted.rollback();
        for (String number : numbers(5)) {
            send(transacted, queue, "dropped");
            transacted.rollback();
            send(transacted, queue, number);
            transacted.commit();
        }
        expectQueued(queue, numbers(5));
    }

    /** Takes from the queue, and sends to another queue and the topic. */
    private void move(Session through) throws JMSException {
        send(queue, "in");
        expect(through.createConsumer(queue), "in");
        send(through, queue("out"), "out");
        send(through, topic, "news");
    }

    @Test
    void commitAppliesAllAcrossDestinations() throws JMSException {
        MessageConsumer subscriber = consumer(topic);
        move(transacted);
        transacted.commit();
        transacted.close();
        expectQueued(queue);
        expectQueued(queue("out"), "out");
        expectOnly(subscriber, topic, "news");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rollback", "session closed", "connection closed", "connection lost"})
    void anyOtherEndUndoesAll(String end) throws Exception {
        MessageConsumer subscriber = consumer(topic);
        Cable cable = closeLater(new Cable());
        Connection own = started(Server.factory(cable.url()));
        Session undone = own.createSession(Session.SESSION_TRANSACTED);
        move(undone);
        switch (end) {
            case "rollback" -> {
                undone.rollback();
                undone.commit();
                undone.close();
            }
            case "session closed" -> undone.close();
            case "connection closed" -> own.close();
            default -> cable.close();
        }
        expectDelivery(consumer(queue), "in", 2);
        expectQueued(queue("out"));
        expectOnly(subscriber, topic);
    }

    @Test
    void rollbackRedeliversInOrderAndCountsOnlyWhatWasConsumed() throws JMSException {
        for (Destination source : List.of(queue, topic)) {
            MessageConsumer consumer = transacted.createConsumer(source);
            send(source, "a", "b", "c", "d");
            expect(consumer, "a", "b");
            transacted.rollback();
            expectDelivery(consumer, "a", 2);
            expectDelivery(consumer, "b", 2);
            expectDelivery(consumer, "c", 1);
            expectDelivery(consumer, "d", 1);
            transacted.commit();
        }
    }

    @Test
    void eachRollbackRaisesTheCount() throws JMSException {
        send(queue, "a");
        MessageConsumer consumer = transacted.createConsumer(queue);
        for (int count = 1; count <= 3; count++) {
            expectDelivery(consumer, "a", count);
            transacted.rollback();
        }
    }

    /** The config gives this queue a redelivery_delay of 0. */
    @Test
    void orderHoldsOverManyRollbacksWithoutADelay() throws JMSException {
        send(queue("undelayed"), numbers(5));
        MessageConsumer consumer = transacted.createConsumer(queue("undelayed"));
        for (int i = 0; i < 5; i++) {
            expect(consumer, numbers(3));
            transacted.rollback();
        }
        expect(consumer, numbers(5));
    }

    @Test
    void sharedConsumersMoveEachMessageOnce() throws JMSException {
        for (int i = 0; i < 3; i++) {
            Session worker = connect("jms.prefetchPolicy.all=5").createSession(Session.SESSION_TRANSACTED);
            Queue out = queue("out");
            worker.createConsumer(queue).setMessageListener(listener(message -> {
                send(worker, out, message.getBody(String.class));
                if (message.getJMSRedelivered() || message.getBody(String.class).endsWith("0")) {
                    worker.commit();
                } else {
                    worker.rollback();
                }
            }));
        }
        send(queue, numbers(40));
        MessageConsumer consumer = consumer(queue("out"));
        Set<String> missing = new HashSet<>(List.of(numbers(40)));
        while (!missing.isEmpty()) {
            assertTrue(missing.remove(receive(consumer).getBody(String.class)), "a message was moved twice");
        }
        expectOnly(consumer, queue("out"));
    }

    @Test
    void commitCoversOnlyWhatWasConsumed() throws JMSException {
        send(queue, "a", "b");
        expect(transacted.createConsumer(queue), "a");
        transacted.commit();
        transacted.close();
        expectDelivery(consumer(queue), "b", 1);
    }

    @Test
    void commitsAfterItsConsumerHasClosed() throws JMSException {
        send(queue, "a", "b");
        try (MessageConsumer consumer = transacted.createConsumer(queue)) {
            expect(consumer, "a");
        }
        transacted.commit();
        transacted.close();
        expectQueued(queue, "b");
    }

    @Test
    void rollsBackAfterItsConsumerHasClosed() throws JMSException {
        send(queue, "a");
        try (MessageConsumer consumer = transacted.createConsumer(queue)) {
            expect(consumer, "a");
        }
        MessageConsumer other = consumer(queue);
        expectOnly(other, queue);
        transacted.rollback();
        expectDelivery(other, "a", 2);
    }

    @Test
    void sessionsOfOneConnectionAreApart() throws JMSException {
        Session other = connection.createSession(Session.SESSION_TRANSACTED);
        send(transacted, queue, "dropped");
        send(other, queue, "kept");
        transacted.rollback();
        other.commit();
        expectQueued(queue, "kept");
    }

    @Test
    void mayBeLargerThanTheCreditOfBothSides() throws JMSException {
        send(transacted, queue, numbers(2500));
        transacted.commit();
        expect(transacted.createConsumer(queue), numbers(2500));
        transacted.commit();
        transacted.close();
        expectQueued(queue);
    }

    @Test
    void publishFansOutAtCommit() throws JMSException {
        send(transacted, topic, "a");
        MessageConsumer subscriber = consumer(topic);
        transacted.commit();
        expectOnly(subscriber, topic, "a");
    }

    @Test
    void listenerRollsBackAndCommits() throws Exception {
        BlockingQueue<Integer> committed = new LinkedBlockingQueue<>();
        transacted.createConsumer(queue).setMessageListener(listener(message -> {
            if (message.getJMSRedelivered()) {
                transacted.commit();
                committed.add(message.getIntProperty("JMSXDeliveryCount"));
            } else {
                transacted.rollback();
            }
        }));
        send(queue, "a");
        assertEquals(2, next(committed));
        transacted.close();
        expectQueued(queue);
    }

    @Test
    void callsOfTheOtherKindOfSessionAreIllegal() {
        for (var call : List.<Executable>of(session::commit, session::rollback, transacted::recover)) {
            assertThrows(jakarta.jms.IllegalStateException.class, call);
        }
    }
}
