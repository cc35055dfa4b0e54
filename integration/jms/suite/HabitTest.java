import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** What applications written for ActiveMQ Classic and Artemis rely on. */
@Tag("jmsgate")
class HabitTest extends Case {
    @ParameterizedTest
    @ValueSource(strings = {"long", "int", "text", "Artemis"})
    void propertySchedulesAMessage(String form) throws JMSException {
        long due = System.currentTimeMillis() + 1500;
        producer.send(queue, switch (form) {
            case "long" -> message("later", "AMQ_SCHEDULED_DELAY", 1500L);
            case "int" -> message("later", "AMQ_SCHEDULED_DELAY", 1500);
            case "text" -> message("later", "AMQ_SCHEDULED_DELAY", "1500");
            default -> message("later", "_AMQ_SCHED_DELIVERY", due);
        });
        expect(session.createConsumer(queue), "later");
        assertTrue(System.currentTimeMillis() >= due, "it came early");
    }

    @Test
    void scheduledMessageRepeatsWithNewIds() throws JMSException {
        MessageConsumer consumer = session.createConsumer(queue);
        producer.send(queue, message("tick", "AMQ_SCHEDULED_DELAY", 100L, "AMQ_SCHEDULED_PERIOD", 200L, "AMQ_SCHEDULED_REPEAT", 2));
        Set<String> ids = new HashSet<>();
        for (int i = 0; i < 3; i++) {
            assertTrue(ids.add(expect(consumer, "tick").getJMSMessageID()), "an id came twice");
        }
    }

    @Test
    void scheduledMessageThatIsSentOnIsNotScheduledAgain() throws JMSException {
        producer.send(queue, message("tick", "AMQ_SCHEDULED_DELAY", 300L));
        producer.send(queue("next"), receive(session.createConsumer(queue)));
        expectQueued(queue("next"), "tick");
    }

    @Test
    void badScheduleIsRefused() {
        assertThrows(JMSException.class, () -> producer.send(queue, message("a", "AMQ_SCHEDULED_CRON", "every day")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"_AMQ_DUPL_ID", "dedupe-id"})
    void duplicateIsConfirmedAndNotStored(String property) throws JMSException {
        Session lax = connect("jms.validatePropertyNames=false").createSession();
        for (String text : new String[] {"first", "second"}) {
            Message message = lax.createTextMessage(text);
            message.setStringProperty(property, "7");
            lax.createProducer(queue).send(message);
        }
        expectQueued(queue, "first");
    }

    @Test
    void duplicateIdOfARolledBackSendIsFree() throws JMSException {
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        MessageProducer sender = transacted.createProducer(queue);
        sender.send(message("dropped", "_AMQ_DUPL_ID", "7"));
        transacted.rollback();
        for (String text : new String[] {"kept", "duplicate"}) {
            sender.send(message(text, "_AMQ_DUPL_ID", "7"));
            transacted.commit();
        }
        expectQueued(queue, "kept");
    }

    @Test
    void virtualTopicFillsEachConsumerQueue() throws JMSException {
        Topic virtual = session.createTopic("VirtualTopic." + name);
        Queue away = session.createQueue("Consumer.A.VirtualTopic." + name);
        session.createConsumer(away).close();
        MessageConsumer present = session.createConsumer(session.createQueue("Consumer.B.VirtualTopic." + name));
        send(virtual, "a", "b");
        expect(present, "a", "b");
        expect(session.createConsumer(away), "a", "b");
    }

    @Test
    void qualifiedQueueCollectsATopic() throws JMSException {
        Topic qualified = session.createTopic(topic.getTopicName() + "::" + queue.getQueueName());
        session.createConsumer(qualified).close();
        send(topic, "a");
        expect(session.createConsumer(qualified), "a");
    }

    @Test
    void compositeSendReachesEachPart() throws JMSException {
        MessageConsumer subscriber = session.createConsumer(topic);
        send(session.createQueue(name + ".queue," + name + ".other,topic://" + name + ".topic"), "a");
        expectQueued(queue, "a");
        expectQueued(queue("other"), "a");
        expect(subscriber, "a");
    }

    @Test
    void compositeConsumerReadsEachPart() throws JMSException {
        MessageConsumer consumer = session.createConsumer(session.createQueue(name + ".queue," + name + ".other"));
        for (Queue part : new Queue[] {queue, queue("other")}) {
            send(part, "a");
            assertEquals(part, expect(consumer, "a").getJMSDestination());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"prices.>", "prices.#", "*.eu"})
    void wildcardsSubscribe(String pattern) throws JMSException {
        MessageConsumer subscriber = session.createConsumer(topic(pattern));
        send(topic("news.us"), "other");
        send(topic("prices.eu"), "a");
        assertEquals(topic("prices.eu"), expect(subscriber, "a").getJMSDestination());
    }

    @Test
    void exclusiveConsumerGetsAll() throws JMSException {
        Queue exclusive = queue("queue?consumer.exclusive=true");
        MessageConsumer first = consumer(exclusive), second = consumer(exclusive);
        send(queue, numbers(4));
        expect(first, numbers(4));
        first.close();
        expectOnly(second, queue);
    }
}
