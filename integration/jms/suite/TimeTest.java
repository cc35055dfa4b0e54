import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.List;
import org.junit.jupiter.api.*;

/** Expiry and delivery delay (§3.4.9, §3.4.13, §7.8, §7.9). */
class TimeTest extends Case {
    private static final long HOUR = 3_600_000;

    private Message sendTimed(Session through, Destination destination, String text, long delay, long timeToLive) throws JMSException {
        try (MessageProducer sender = through.createProducer(destination)) {
            sender.setDeliveryDelay(delay);
            sender.setTimeToLive(timeToLive);
            Message message = message(text);
            sender.send(message);
            return message;
        }
    }

    private static void expectOnTime(MessageConsumer consumer, Message sent) throws JMSException {
        Message got = expectDelivery(consumer, sent.getBody(String.class), 1);
        assertTrue(System.currentTimeMillis() >= sent.getJMSDeliveryTime(), "it came early");
        assertEquals(List.of(sent.getJMSDeliveryTime(), sent.getJMSExpiration(), sent.getJMSMessageID()),
            List.of(got.getJMSDeliveryTime(), got.getJMSExpiration(), got.getJMSMessageID()));
    }

    @Test
    void expiredMessageIsNotDelivered() throws Exception {
        Message brief = sendTimed(session, queue, "brief", 0, 100);
        sendTimed(session, queue, "lasting", 0, HOUR);
        waitUntilAfter(brief.getJMSExpiration());
        assertEquals(List.of("lasting"), texts(connect(NO_LOCAL_EXPIRY).createSession().createBrowser(queue)));
        expectOnly(consumer(queue, NO_LOCAL_EXPIRY), queue, "lasting");
    }

    @Test
    void expiresInADurableSubscription() throws Exception {
        Session subscribing = connect(NO_LOCAL_EXPIRY).createSession();
        subscribing.createSharedDurableConsumer(topic, name).close();
        waitUntilAfter(sendTimed(session, topic, "brief", 0, 100).getJMSExpiration());
        expectOnly(subscribing.createSharedDurableConsumer(topic, name), topic);
    }

    @Test
    void expiresInThePrefetch() throws Exception {
        try (MessageConsumer consumer = session.createConsumer(queue)) {
            waitUntilAfter(sendTimed(session, queue, "brief", 0, 500).getJMSExpiration());
            expectOnly(consumer, queue);
        }
        expectOnly(consumer(queue, NO_LOCAL_EXPIRY), queue);
    }

    @Test
    void expiresBetweenDeliveries() throws Exception {
        Session transacted = connect(NO_LOCAL_EXPIRY).createSession(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = transacted.createConsumer(queue);
        expectOnly(consumer, queue);
        transacted.commit();
        sendTimed(session, queue, "brief", 0, 5000);
        waitUntilAfter(expect(consumer, "brief").getJMSExpiration());
        transacted.rollback();
        expectOnly(consumer, queue);
    }

    @Test
    void delayedMessageIsNeverEarly() throws JMSException {
        for (Destination destination : List.of(queue, topic)) {
            MessageConsumer consumer = session.createConsumer(destination);
            expectOnTime(consumer, sendTimed(session, destination, "later", 1500, HOUR));
        }
    }

    @Test
    void delayedMessageIsUnseenAndBlocksNothing() throws JMSException {
        sendTimed(session, queue, "later", HOUR, 0);
        send(queue, "now");
        assertEquals(List.of("now"), texts(session.createBrowser(queue)));
        expectQueued(queue, "now");
    }

    @Test
    void delayedMessageGoesToTheSubscriptionsOfItsSendTime() throws JMSException {
        MessageConsumer early = session.createConsumer(topic);
        session.createSharedDurableConsumer(topic, name).close();
        Message sent = sendTimed(session, topic, "later", 2000, 0);
        MessageConsumer late = session.createConsumer(topic);
        MessageConsumer lateDurable = session.createSharedDurableConsumer(topic, name + ".late");
        expectOnTime(early, sent);
        expectOnTime(session.createSharedDurableConsumer(topic, name), sent);
        send(topic, "end");
        expect(late, "end");
        expect(lateDurable, "end");
    }

    @Test
    void delayOutlastsAnEarlyCommit() throws JMSException {
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        Message sent = sendTimed(transacted, queue, "later", 1500, 0);
        transacted.commit();
        expectOnTime(session.createConsumer(queue), sent);
    }

    @Test
    void clocksStartAtSendNotAtCommit() throws Exception {
        MessageConsumer consumer = consumer(queue, NO_LOCAL_EXPIRY);
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        sendTimed(transacted, queue, "brief", 0, 1000);
        waitUntilAfter(sendTimed(transacted, queue, "due", 1000, 0).getJMSDeliveryTime());
        assertNull(consumer.receiveNoWait());
        transacted.commit();
        expectOnly(consumer, queue, "due");
    }

    @Test
    void delayDoesNotExtendTheTimeToLive() throws JMSException {
        sendTimed(session, queue, "never seen", 1000, 500);
        sendTimed(session, queue, "seen", 1500, 0);
        expectOnly(consumer(queue, NO_LOCAL_EXPIRY), queue, "seen");
    }
}
