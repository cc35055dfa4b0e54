import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.List;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** Temporary destinations and requestors (§6.2.2, §4.1.8, §4.2.10). */
class TemporaryTest extends Case {
    enum Kind {
        QUEUE, TOPIC;

        Destination create(Session on) throws JMSException {
            return this == QUEUE ? on.createTemporaryQueue() : on.createTemporaryTopic();
        }
    }

    private static void delete(Destination temporary) throws JMSException {
        if (temporary instanceof TemporaryQueue queue) {
            queue.delete();
        } else {
            ((TemporaryTopic) temporary).delete();
        }
    }

    /** The destination as another connection learns of it. */
    private Destination passOn(Destination temporary) throws JMSException {
        Message request = message("request");
        request.setJMSReplyTo(temporary);
        Destination seen = roundTrip(request, Message.class).getJMSReplyTo();
        assertEquals(temporary, seen);
        return seen;
    }

    private void answerRequestsOn(Destination requests) throws JMSException {
        Session answering = connect().createSession();
        answering.createConsumer(requests).setMessageListener(
            listener(request -> send(answering, request.getJMSReplyTo(), "re: " + request.getBody(String.class))));
    }

    @ParameterizedTest
    @EnumSource
    void isUniqueAndOutlivesItsSession(Kind kind) throws JMSException {
        Destination temporary;
        try (Session brief = connection.createSession()) {
            temporary = kind.create(brief);
            assertNotEquals(temporary, kind.create(brief));
        }
        MessageConsumer consumer = session.createConsumer(temporary);
        send(connect().createSession(), temporary, "a");
        assertEquals(temporary, expect(consumer, "a").getJMSDestination());
    }

    @ParameterizedTest
    @CsvSource({"QUEUE,true", "QUEUE,false", "TOPIC,true", "TOPIC,false"})
    void endsWithDeleteOrItsConnection(Kind kind, boolean deleted) throws JMSException {
        Connection owner = connect();
        Destination temporary = kind.create(owner.createSession());
        Destination seen = passOn(temporary);
        if (deleted) {
            delete(temporary);
        } else {
            owner.close();
        }
        assertThrows(InvalidDestinationException.class, () -> send(seen, "too late"));
        assertThrows(InvalidDestinationException.class, () -> producer.send(seen, message("too late")));
        expectQueued(queue);
    }

    @ParameterizedTest
    @EnumSource
    void onlyItsConnectionConsumes(Kind kind) throws JMSException {
        Destination seen = passOn(kind.create(connect().createSession()));
        assertThrows(InvalidDestinationException.class, () -> session.createConsumer(seen));
    }

    @Test
    void othersCannotConsumeItByItsName() throws JMSException {
        TemporaryQueue temporary = session.createTemporaryQueue();
        send(temporary, "private");
        Session other = connect().createSession();
        assertThrows(JMSException.class, () -> other.createConsumer(other.createQueue(temporary.getQueueName())));
        expect(session.createConsumer(temporary), "private");
    }

    @ParameterizedTest
    @EnumSource
    void cannotBeDeletedUnderAConsumer(Kind kind) throws JMSException {
        Destination temporary = kind.create(session);
        try (MessageConsumer consumer = session.createConsumer(temporary)) {
            assertThrows(JMSException.class, () -> delete(temporary));
            expectOnly(consumer, temporary);
        }
        delete(temporary);
    }

    @Test
    void queueKeepsSelectsAndBrowses() throws JMSException {
        TemporaryQueue temporary = session.createTemporaryQueue();
        producer.send(temporary, message("a", "n", 1));
        producer.send(temporary, message("b", "n", 2));
        assertEquals(List.of("a", "b"), texts(session.createBrowser(temporary)));
        expect(session.createConsumer(temporary, "n = 2"), "b");
        expect(session.createConsumer(temporary), "a");
    }

    @Test
    void topicTakesNoDurableSubscription() throws JMSException {
        TemporaryTopic temporary = session.createTemporaryTopic();
        assertThrows(JMSException.class, () -> session.createSharedDurableConsumer(temporary, name));
    }

    @Test
    void replyToARequesterThatHasLeftDoesNotFailTheCommit() throws JMSException {
        Connection requester = connect();
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        send(transacted, passOn(requester.createSession().createTemporaryQueue()), "reply");
        send(transacted, queue, "kept");
        requester.close();
        transacted.commit();
        expectQueued(queue, "kept");
    }

    @Test
    void topicFansOutAndShares() throws JMSException {
        TemporaryTopic temporary = session.createTemporaryTopic();
        List<MessageConsumer> subscribers = List.of(session.createConsumer(temporary), session.createSharedConsumer(temporary, name));
        send(temporary, "a");
        for (MessageConsumer subscriber : subscribers) {
            expect(subscriber, "a");
        }
    }

    @ParameterizedTest
    @EnumSource
    void takesPartInTransactions(Kind kind) throws JMSException {
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        Destination temporary = kind.create(transacted);
        MessageConsumer consumer = transacted.createConsumer(temporary);
        send(transacted, temporary, "dropped");
        transacted.rollback();
        send(transacted, temporary, "a");
        send(transacted, queue, "stored");
        transacted.commit();
        expectDelivery(consumer, "a", 1);
        transacted.rollback();
        expectDelivery(consumer, "a", 2);
        expectQueued(queue, "stored");
    }

    @ParameterizedTest
    @EnumSource
    void delaysDelivery(Kind kind) throws JMSException {
        Destination temporary = kind.create(session);
        MessageConsumer consumer = session.createConsumer(temporary);
        producer.setDeliveryDelay(1200);
        producer.send(temporary, message("later"));
        long due = expect(consumer, "later").getJMSDeliveryTime();
        assertTrue(System.currentTimeMillis() >= due, "it came early");
    }

    @Test
    void queueRequestorGetsItsReply() throws JMSException {
        answerRequestsOn(queue);
        QueueRequestor requestor = new QueueRequestor(((QueueConnection) connection).createQueueSession(false, Session.AUTO_ACKNOWLEDGE), queue);
        assertEquals("re: a", requestor.request(message("a")).getBody(String.class));
        assertEquals("re: b", requestor.request(message("b")).getBody(String.class));
        requestor.close();
    }

    @Test
    void topicRequestorGetsItsReply() throws JMSException {
        answerRequestsOn(topic);
        TopicRequestor requestor = new TopicRequestor(((TopicConnection) connection).createTopicSession(false, Session.AUTO_ACKNOWLEDGE), topic);
        assertEquals("re: a", requestor.request(message("a")).getBody(String.class));
        requestor.close();
    }
}
