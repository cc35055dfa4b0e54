import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.List;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** QueueBrowser (§4.1.6). */
class BrowserTest extends Case {
    @Test
    void newQueueIsEmpty() throws JMSException {
        assertEquals(List.of(), texts(session.createBrowser(queue)));
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.CLIENT_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
    void takesAndCountsNothing(int mode) throws JMSException {
        send(queue, "a", "b");
        try (Session browsing = connection.createSession(mode)) {
            assertEquals(List.of("a", "b"), texts(browsing.createBrowser(queue)));
            assertEquals(List.of("a", "b"), texts(browsing.createBrowser(queue)));
        }
        MessageConsumer consumer = consumer(queue);
        expectDelivery(consumer, "a", 1);
        expectDelivery(consumer, "b", 1);
    }

    @ParameterizedTest
    @CsvSource({"0,20", "7,50", "1000,2500"})
    void reachesTheEndAtAnyPrefetch(int prefetch, int count) throws JMSException {
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        send(transacted, queue, numbers(count));
        transacted.commit();
        assertEquals(List.of(numbers(count)), texts(connect("jms.prefetchPolicy.all=" + prefetch).createSession().createBrowser(queue)));
    }

    @Test
    void goesInDeliveryOrder() throws JMSException {
        send(queue, "plain");
        producer.send(queue, message("urgent"), DeliveryMode.PERSISTENT, 9, 0);
        assertEquals(List.of("urgent", "plain"), texts(session.createBrowser(queue)));
    }

    @Test
    void skipsMessagesInFlight() throws JMSException {
        send(queue, "taken", "waiting");
        expect(connect(PREFETCH_NONE).createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(queue), "taken");
        assertEquals(List.of("waiting"), texts(session.createBrowser(queue)));
    }

    @Test
    void skipsWhatItsConnectionHasJustConsumed() throws JMSException {
        for (String number : numbers(5)) {
            roundTrip(message(number), Message.class);
            assertEquals(List.of(), texts(session.createBrowser(queue)));
        }
    }

    @Test
    void openBrowserHoldsNothingBack() throws JMSException {
        send(queue, "a", "b");
        assertNotNull(session.createBrowser(queue).getEnumeration().nextElement());
        expectQueued(queue, "a", "b");
    }
}
