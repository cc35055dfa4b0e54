import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.List;
import org.junit.jupiter.api.*;

/** Selectors on queues and topics (§3.8, §4.1.2). */
class SelectorTest extends Case {
    @Test
    void emptySelectorSelectsAll() throws JMSException {
        send(queue, "a");
        expect(session.createConsumer(queue, ""), "a");
    }

    @Test
    void badSyntaxIsAnInvalidSelector() {
        assertThrows(InvalidSelectorException.class, () -> session.createConsumer(queue, "a = = 1"));
    }

    @Test
    void unselectedMessagesStayInPlaceAndBlockNothing() throws JMSException {
        for (String number : numbers(6)) {
            producer.send(queue, message(number, "odd", Integer.parseInt(number) % 2 == 1));
        }
        expect(session.createConsumer(queue, "odd"), "1", "3", "5");
        MessageConsumer rest = session.createConsumer(queue);
        for (String text : List.of("0", "2", "4")) {
            expectDelivery(rest, text, 1);
        }
    }

    @Test
    void eachSubscriberHasItsOwnSelector() throws JMSException {
        MessageConsumer europe = session.createConsumer(topic, "region = 'EU'");
        MessageConsumer large = session.createConsumer(topic, "amount > 100");
        producer.send(topic, message("small in EU", "region", "EU", "amount", 1));
        producer.send(topic, message("amount as text", "region", "US", "amount", "500"));
        producer.send(topic, message("large in US", "region", "US", "amount", 500L));
        producer.send(topic, message("both", "region", "EU", "amount", 100.5));
        expect(europe, "small in EU", "both");
        expect(large, "large in US", "both");
    }

    @Test
    void selectsOnHeaders() throws Exception {
        Message other = message("other");
        producer.send(queue, other, DeliveryMode.NON_PERSISTENT, 4, 0);
        waitUntilAfter(other.getJMSTimestamp());
        Message wanted = message("wanted", "JMSXGroupID", "group", "JMSXGroupSeq", 3);
        wanted.setJMSType("order");
        wanted.setJMSCorrelationID("request-7");
        producer.send(queue, wanted, DeliveryMode.PERSISTENT, 7, 0);
        for (String selector : List.of("JMSDeliveryMode = 'PERSISTENT'", "JMSPriority = 7", "JMSType = 'order'",
                "JMSCorrelationID = 'request-7'", "JMSMessageID = '" + wanted.getJMSMessageID() + "'",
                "JMSTimestamp = " + wanted.getJMSTimestamp(), "JMSXGroupID = 'group'", "JMSXGroupSeq = 3")) {
            assertEquals(List.of("wanted"), texts(session.createBrowser(queue, selector)), selector);
        }
        expect(session.createConsumer(queue, "JMSDeliveryMode = 'NON_PERSISTENT' AND JMSType IS NULL AND JMSPriority = 4"), "other");
    }

    @Test
    void selectsAReplyByTheRequestsId() throws JMSException {
        Message request = message("request");
        producer.send(queue, request);
        Message reply = message("reply");
        reply.setJMSCorrelationID(request.getJMSMessageID());
        producer.send(queue, reply);
        expect(session.createConsumer(queue, "JMSCorrelationID = '" + request.getJMSMessageID() + "'"), "reply");
    }

    @Test
    void selectsOnIdsThatAreNotStringsOnTheWire() throws JMSException {
        MessageProducer sender = connect("jms.messageIDPolicy.messageIDType=UUID").createSession().createProducer(queue);
        Message wanted = message("wanted");
        sender.send(message("other"));
        sender.send(wanted);
        expect(session.createConsumer(queue, "JMSMessageID = '" + wanted.getJMSMessageID() + "'"), "wanted");
    }

    @Test
    void propertyNamedLikeAHeaderIsAProperty() throws JMSException {
        producer.send(queue, message("header"), DeliveryMode.PERSISTENT, 9, 0);
        producer.send(queue, message("property", "priority", 9, "type", "rush", "expires", "never"));
        Message selected = expect(session.createConsumer(queue, "priority = 9 AND type = 'rush'"), "property");
        assertEquals(4, selected.getJMSPriority());
        assertNull(selected.getJMSType());
        assertEquals("never", selected.getStringProperty("expires"));
    }
}
