import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** Queues, order and the ways to receive (§4.1, §6.2.9, §8.5 to §8.7). */
class QueueTest extends Case {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 7, 1000})
    void keepsOrderAtAnyPrefetch(int prefetch) throws JMSException {
        send(queue, numbers(30));
        expectOnly(consumer(queue, "jms.prefetchPolicy.all=" + prefetch), queue, numbers(30));
    }

    @ParameterizedTest
    @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
    void keepsOrderPastTheCreditOfBothSides(int mode) throws JMSException {
        MessageConsumer consumer = consumer(queue);
        MessageProducer sender = connect("jms.forceAsyncSend=true").createSession().createProducer(queue);
        for (String number : numbers(3000)) {
            sender.send(message(number), mode, 4, 0);
        }
        expectOnly(consumer, queue, numbers(3000));
    }

    @Test
    void presettledLinksWork() throws JMSException {
        Session presettled = connect("jms.presettlePolicy.presettleAll=true").createSession();
        send(presettled, queue, "a", "b");
        try (MessageConsumer consumer = presettled.createConsumer(queue)) {
            expect(consumer, "a", "b");
        }
        expectQueued(queue);
    }

    @Test
    void eachMessageGoesToOneConsumer() throws Exception {
        BlockingQueue<String> arrivals = new LinkedBlockingQueue<>();
        for (int i = 0; i < 3; i++) {
            consumer(queue).setMessageListener(listener(message -> arrivals.add(message.getBody(String.class))));
        }
        send(queue, numbers(60));
        Set<String> seen = new HashSet<>();
        while (seen.size() < 60) {
            assertTrue(seen.add(next(arrivals)), "a message came twice");
        }
    }

    @Test
    void queueAndTopicOfOneNameAreApart() throws JMSException {
        Topic namesake = session.createTopic(queue.getQueueName());
        MessageConsumer subscriber = session.createConsumer(namesake);
        send(queue, "queued");
        send(namesake, "published");
        expect(subscriber, "published");
        expectQueued(queue, "queued");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UPPER_case-1", "with space", "a/b", "grüße"})
    void namesAreFreeText(String last) throws JMSException {
        send(queue(last), "a");
        assertEquals(queue(last), expect(session.createConsumer(queue(last)), "a").getJMSDestination());
    }

    @Test
    void higherPriorityOvertakesOnABacklog() throws JMSException {
        int[] priorities = {0, 4, 9, 4, 5, 9};
        for (int i = 0; i < priorities.length; i++) {
            producer.send(queue, message("" + i), DeliveryMode.PERSISTENT, priorities[i], 0);
        }
        expectQueued(queue, "2", "5", "4", "1", "3", "0");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1000})
    void receiveNoWaitFindsWhatIsStored(int prefetch) throws JMSException {
        MessageConsumer consumer = consumer(queue, "jms.prefetchPolicy.all=" + prefetch);
        for (String number : numbers(5)) {
            assertNull(consumer.receiveNoWait());
            send(queue, number);
            Message got = consumer.receiveNoWait();
            assertNotNull(got, "message " + number);
            assertEquals(number, got.getBody(String.class));
        }
    }

    @Test
    void newConsumerFindsABacklogWithoutWaiting() throws JMSException {
        send(queue, "a");
        assertNotNull(consumer(queue).receiveNoWait());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1000})
    void consumerWorksAfterATimeout(int prefetch) throws JMSException {
        MessageConsumer consumer = consumer(queue, "jms.prefetchPolicy.all=" + prefetch);
        assertNull(consumer.receive(50));
        send(queue, "a");
        expect(consumer, "a");
    }

    @Test
    void idleConsumerWithoutPrefetchHoldsNothing() throws JMSException {
        assertNull(consumer(queue, PREFETCH_NONE).receive(50));
        send(queue, "a", "b");
        expectQueued(queue, "a", "b");
    }

    @Test
    void consumerForEachMessageKeepsOrder() throws JMSException {
        send(queue, numbers(10));
        for (String number : numbers(10)) {
            try (MessageConsumer consumer = session.createConsumer(queue)) {
                expectDelivery(consumer, number, 1);
            }
        }
    }

    @Test
    void groupStaysWithOneConsumer() throws JMSException {
        List<MessageConsumer> consumers = List.of(consumer(queue), consumer(queue));
        for (String number : numbers(6)) {
            producer.send(queue, message(number, "JMSXGroupID", "g"));
        }
        List<Integer> counts = new ArrayList<>(List.of(0, 0));
        for (int turn = 0; counts.get(0) + counts.get(1) < 6; turn = 1 - turn) {
            if (consumers.get(turn).receive(20) != null) {
                counts.set(turn, counts.get(turn) + 1);
            }
        }
        assertTrue(counts.contains(6), "the group was split " + counts);
    }

    @Test
    void queueApiOfVersionOneWorks() throws JMSException {
        QueueSession old = ((QueueConnection) connection).createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
        old.createSender(queue).send(message("a"));
        expect(old.createReceiver(queue), "a");
    }
}
