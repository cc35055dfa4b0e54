import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** The four kinds of subscription (§4.2, §8.3). */
class SubscriptionTest extends Case {
    enum Kind {
        SHARED, DURABLE, SHARED_DURABLE;

        MessageConsumer open(Session on, Topic topic, String name, String selector) throws JMSException {
            return switch (this) {
                case SHARED -> on.createSharedConsumer(topic, name, selector);
                case DURABLE -> on.createDurableConsumer(topic, name, selector, false);
                case SHARED_DURABLE -> on.createSharedDurableConsumer(topic, name, selector);
            };
        }
    }

    private Connection identified;
    private Session named;

    @BeforeEach
    void identify() throws JMSException {
        identified = connectAs(name);
        named = identified.createSession();
    }

    private void reconnect() throws JMSException {
        identified.close();
        identify();
    }

    private MessageConsumer subscribe(Kind kind) throws JMSException {
        return kind.open(named, topic, "s", null);
    }

    @Test
    void eachSubscriberGetsWhatIsSentAfterItCame() throws JMSException {
        send(topic, "unheard");
        MessageConsumer first = consumer(topic);
        send(topic, "a");
        MessageConsumer second = consumer(topic);
        send(topic, "b");
        expect(first, "a", "b");
        expectOnly(second, topic, "b");
    }

    @ParameterizedTest
    @EnumSource
    void namedSubscriptionStartsEmptyAndSelects(Kind kind) throws JMSException {
        producer.send(topic, message("too early", "n", 1));
        MessageConsumer consumer = kind.open(named, topic, "s", "n = 1");
        producer.send(topic, message("unselected", "n", 2));
        producer.send(topic, message("selected", "n", 1));
        assertEquals(topic, expect(consumer, "selected").getJMSDestination());
    }

    @ParameterizedTest
    @EnumSource(names = {"DURABLE", "SHARED_DURABLE"})
    void durableCollectsWhileInactive(Kind kind) throws JMSException {
        subscribe(kind).close();
        send(topic, "a", "b");
        expectDelivery(subscribe(kind), "a", 1);
        reconnect();
        send(topic, "c");
        MessageConsumer consumer = subscribe(kind);
        expectDelivery(consumer, "b", 1);
        expectOnly(consumer, topic, "c");
    }

    @ParameterizedTest
    @CsvSource({"SHARED,false", "SHARED,true", "SHARED_DURABLE,false", "SHARED_DURABLE,true"})
    void sharedGivesEachMessageToOneConsumer(Kind kind, boolean withClientId) throws Exception {
        BlockingQueue<String> arrivals = new LinkedBlockingQueue<>();
        Set<Integer> busy = ConcurrentHashMap.newKeySet();
        for (int worker : List.of(1, 2, 3)) {
            Session own = (withClientId ? identified : connect()).createSession();
            kind.open(own, topic, name, null).setMessageListener(listener(message -> {
                busy.add(worker);
                arrivals.add(message.getBody(String.class));
            }));
        }
        send(topic, numbers(30));
        Set<String> seen = new HashSet<>();
        while (seen.size() < 30) {
            assertTrue(seen.add(next(arrivals)), "a message came twice");
        }
        assertTrue(busy.size() > 1, "one consumer got all");
    }

    @Test
    void sharedLastsUntilItsLastConsumerCloses() throws JMSException {
        MessageConsumer first = subscribe(Kind.SHARED);
        send(topic, "a", "b");
        expect(first, "a");
        MessageConsumer second = subscribe(Kind.SHARED);
        first.close();
        expectDelivery(second, "b", 1);
        send(topic, "left behind");
        second.close();
        send(topic, "unheard");
        expectOnly(subscribe(Kind.SHARED), topic);
    }

    @ParameterizedTest
    @EnumSource
    void clientIdIsPartOfTheIdentity(Kind kind) throws JMSException {
        Kind withoutId = kind == Kind.DURABLE ? Kind.SHARED_DURABLE : kind;
        List<MessageConsumer> consumers = List.of(kind.open(named, topic, name, null),
            kind.open(connectAs(name + ".other").createSession(), topic, name, null), withoutId.open(session, topic, name, null));
        send(topic, "a", "b");
        for (MessageConsumer consumer : consumers) {
            expect(consumer, "a", "b");
        }
    }

    @ParameterizedTest
    @CsvSource({"DURABLE,SHARED_DURABLE", "SHARED_DURABLE,DURABLE"})
    void durableKindsShareTheirNames(Kind existing, Kind other) throws JMSException {
        subscribe(existing).close();
        send(topic, "kept");
        assertThrows(JMSException.class, () -> subscribe(other));
        expect(subscribe(existing), "kept");
    }

    @Test
    void sharedNamesAreApartFromDurableOnes() throws JMSException {
        MessageConsumer shared = subscribe(Kind.SHARED), durable = subscribe(Kind.SHARED_DURABLE);
        send(topic, "a", "b");
        expect(shared, "a", "b");
        expect(durable, "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void nameMayHave128Characters(Kind kind) throws JMSException {
        MessageConsumer consumer = kind.open(named, topic, "Ab_.-9$é".repeat(16), null);
        send(topic, "a");
        expect(consumer, "a");
    }

    @Test
    void unsharedDurableHasOneConsumer() throws JMSException {
        MessageConsumer first = subscribe(Kind.DURABLE);
        assertThrows(JMSException.class, () -> identified.createSession().createDurableConsumer(topic, "s"));
        expectOnly(first, topic);
    }

    @Test
    void unsharedDurableNeedsAClientId() {
        assertThrows(jakarta.jms.IllegalStateException.class, () -> session.createDurableConsumer(topic, name));
    }

    @ParameterizedTest
    @CsvSource({"DURABLE,topic", "DURABLE,selector", "SHARED_DURABLE,topic", "SHARED_DURABLE,selector"})
    void changeReplacesAnInactiveDurable(Kind kind, String change) throws JMSException {
        subscribe(kind).close();
        send(topic, "old");
        Topic now = change.equals("topic") ? topic("other") : topic;
        expectOnly(kind.open(named, now, "s", change.equals("selector") ? "n IS NULL" : null), now);
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED", "SHARED_DURABLE"})
    void activeSharedCannotChange(Kind kind) throws JMSException {
        MessageConsumer first = kind.open(session, topic, name, null);
        send(topic, "kept");
        Session other = connect().createSession();
        assertThrows(JMSException.class, () -> kind.open(other, topic("other"), name, null));
        assertThrows(JMSException.class, () -> kind.open(other, topic, name, "n = 1"));
        first.close();
        if (kind == Kind.SHARED_DURABLE) {
            expect(kind.open(other, topic, name, null), "kept");
        }
    }

    @Test
    void noLocalDropsSendsOfItsConnection() throws JMSException {
        MessageConsumer consumer = named.createConsumer(topic, null, true);
        send(identified.createSession(), topic, "local");
        expectOnly(consumer, topic);
    }

    @Test
    void noLocalDropsTransactedAndDelayedSends() throws JMSException {
        MessageConsumer consumer = named.createConsumer(topic, null, true);
        Session transacted = identified.createSession(Session.SESSION_TRANSACTED);
        MessageProducer local = transacted.createProducer(topic);
        local.send(message("local"));
        local.setDeliveryDelay(300);
        local.send(message("local and delayed"));
        transacted.commit();
        producer.setDeliveryDelay(1000);
        producer.send(topic, message("foreign"));
        expectOnly(consumer, topic, "foreign");
    }

    @Test
    void durableNoLocalDropsSendsOfItsClientId() throws JMSException {
        named.createDurableConsumer(topic, "s", null, true).close();
        send(named, topic, "local");
        reconnect();
        send(named, topic, "same client id");
        send(topic, "foreign");
        expectOnly(named.createDurableConsumer(topic, "s", null, true), topic, "foreign");
    }

    @Test
    void changeOfNoLocalReplacesADurable() throws JMSException {
        subscribe(Kind.DURABLE).close();
        send(topic, "old");
        expectOnly(named.createDurableConsumer(topic, "s", null, true), topic);
    }

    @ParameterizedTest
    @EnumSource(names = {"DURABLE", "SHARED_DURABLE"})
    void unsubscribeDeletesTheBacklog(Kind kind) throws JMSException {
        subscribe(kind).close();
        send(topic, "old");
        reconnect();
        named.unsubscribe("s");
        assertThrows(InvalidDestinationException.class, () -> named.unsubscribe("s"));
        expectOnly(subscribe(kind), topic);
    }

    @Test
    void unsubscribeNeedsTheCreatingClientId() throws JMSException {
        named.createSharedDurableConsumer(topic, name).close();
        assertThrows(InvalidDestinationException.class, () -> session.unsubscribe(name));
        assertThrows(InvalidDestinationException.class, () -> connectAs(name + ".other").createSession().unsubscribe(name));
        named.unsubscribe(name);
    }

    @Test
    void unsubscribeIsRefusedWhileAnyConsumerIsOpen() throws JMSException {
        try (MessageConsumer elsewhere = connect().createSession().createSharedDurableConsumer(topic, name)) {
            assertThrows(JMSException.class, () -> session.unsubscribe(name));
            expectOnly(elsewhere, topic);
        }
        session.unsubscribe(name);
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
    void unsubscribeIsRefusedWhileAMessageIsUnsettled(int mode) throws JMSException {
        try (Session holding = connect().createSession(mode)) {
            try (MessageConsumer consumer = holding.createSharedDurableConsumer(topic, name)) {
                send(topic, "a");
                expect(consumer, "a");
            }
            assertThrows(JMSException.class, () -> session.unsubscribe(name));
        }
        session.unsubscribe(name);
    }

    @Test
    void subscriberMayFallFarBehindOnThePublishersConnection() throws JMSException {
        MessageConsumer subscriber = session.createConsumer(topic);
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        for (String number : numbers(5000)) {
            producer.send(topic, message(number));
        }
        expect(subscriber, numbers(5000));
    }

    @Test
    void refusedConsumerDeletesNothing() throws JMSException {
        subscribe(Kind.DURABLE).close();
        send(topic, "kept");
        identified.close();
        try (Connection unchecked = connect("jms.clientID=" + name, NO_VALIDATION)) {
            assertThrows(JMSException.class, () -> Kind.DURABLE.open(unchecked.createSession(), topic, "s", "a = = 1"));
        }
        identify();
        expect(subscribe(Kind.DURABLE), "kept");
    }

    @Test
    void topicApiOfVersionOneWorks() throws JMSException {
        TopicSession old = ((TopicConnection) identified).createTopicSession(false, Session.AUTO_ACKNOWLEDGE);
        List<TopicSubscriber> subscribers = List.of(old.createSubscriber(topic), old.createDurableSubscriber(topic, "s"));
        old.createPublisher(topic).publish(message("a"));
        for (TopicSubscriber subscriber : subscribers) {
            expect(subscriber, "a");
        }
    }
}
