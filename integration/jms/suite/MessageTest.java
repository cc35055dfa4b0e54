import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** Headers, properties and bodies arrive as they were sent (§3.4, §3.5, §3.11). */
class MessageTest extends Case {
    private static final List<Object> PROPERTY_VALUES = List.of(true, (byte) -1, (short) -2, 3, Integer.MIN_VALUE, 4L,
        Long.MAX_VALUE, 0.1f, 0.1, Double.NaN, Float.NEGATIVE_INFINITY, "5", "", " grüße: 日本語\n😀\0 ", "x".repeat(40_000));

    @Test
    void headersHaveDefaults() throws JMSException {
        Message got = roundTrip(message("a"), TextMessage.class);
        assertEquals(DeliveryMode.PERSISTENT, got.getJMSDeliveryMode());
        assertEquals(4, got.getJMSPriority());
        assertEquals(0, got.getJMSExpiration());
        assertEquals(got.getJMSTimestamp(), got.getJMSDeliveryTime());
        assertNull(got.getJMSCorrelationID());
        assertNull(got.getJMSReplyTo());
        assertNull(got.getJMSType());
        List<?> names = Collections.list((Enumeration<?>) got.getPropertyNames());
        names.remove("JMSXUserID"); // a provider may set it (§3.5.9)
        assertEquals(List.of("JMSXDeliveryCount"), names);
    }

    @ParameterizedTest
    @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
    void headersArriveUnchanged(int mode) throws JMSException {
        for (Destination destination : List.of(queue, topic)) {
            MessageConsumer consumer = consumer(destination);
            Message sent = message("a");
            sent.setJMSCorrelationID("request 7");
            sent.setJMSType("order");
            sent.setJMSReplyTo(destination == queue ? topic : queue);
            producer.send(destination, sent, mode, 0, 3_600_000);
            Message got = receive(consumer);
            assertEquals(headers(sent), headers(got));
            assertEquals(destination, got.getJMSDestination());
        }
    }

    static List<Object> headers(Message m) throws JMSException {
        return List.of(m.getJMSMessageID(), m.getJMSDestination(), m.getJMSDeliveryMode(), m.getJMSPriority(), m.getJMSTimestamp(),
            m.getJMSExpiration(), m.getJMSDeliveryTime(), m.getJMSCorrelationID(), m.getJMSType(), m.getJMSReplyTo());
    }

    @ParameterizedTest
    @ValueSource(strings = {"DEFAULT", "UUID", "UUID_STRING", "PREFIXED_UUID_STRING"})
    void idsAreUniqueAndKept(String kind) throws JMSException {
        MessageProducer sender = connect("jms.messageIDPolicy.messageIDType=" + kind).createSession().createProducer(queue);
        MessageConsumer consumer = session.createConsumer(queue);
        Set<String> ids = new HashSet<>();
        Message sent = message("a");
        for (int i = 0; i < 3; i++) {
            sender.send(sent);
            String id = receive(consumer).getJMSMessageID();
            assertEquals(sent.getJMSMessageID(), id);
            assertTrue(id.startsWith("ID:") && ids.add(id), id);
        }
    }

    @Test
    void messagesWithoutIdOrTimestampAllArrive() throws JMSException {
        producer.setDisableMessageID(true);
        producer.setDisableMessageTimestamp(true);
        producer.send(queue, message("same"));
        producer.send(queue, message("same"));
        expectQueued(queue, "same", "same");
    }

    @Test
    void correlationIdMayBeBytes() throws JMSException {
        Message sent = message("a");
        sent.setJMSCorrelationIDAsBytes(new byte[] {0, -1, 2});
        assertArrayEquals(new byte[] {0, -1, 2}, roundTrip(sent, Message.class).getJMSCorrelationIDAsBytes());
    }

    @Test
    void propertiesKeepTheirTypes() throws JMSException {
        Message sent = message("a", "nothing", null);
        for (int i = 0; i < PROPERTY_VALUES.size(); i++) {
            sent.setObjectProperty("p" + i, PROPERTY_VALUES.get(i));
        }
        Message got = roundTrip(sent, Message.class);
        for (int i = 0; i < PROPERTY_VALUES.size(); i++) {
            assertEquals(PROPERTY_VALUES.get(i), got.getObjectProperty("p" + i));
        }
        assertTrue(got.propertyExists("nothing"));
        assertNull(got.getObjectProperty("nothing"));
    }

    @Test
    void groupAndUserAreCarried() throws JMSException {
        connect("jms.populateJMSXUserID=true").createSession().createProducer(queue)
            .send(message("a", "JMSXGroupID", "g", "JMSXGroupSeq", 1, "JMSXAppID", "shop"));
        Message got = receive(session.createConsumer(queue));
        assertEquals("g", got.getStringProperty("JMSXGroupID"));
        assertEquals(1, got.getObjectProperty("JMSXGroupSeq"));
        assertEquals("shop", got.getStringProperty("JMSXAppID"));
        assertEquals(Server.USER, got.getStringProperty("JMSXUserID"));
    }

    @Test
    void noBody() throws JMSException {
        Message got = roundTrip(session.createMessage(), Message.class);
        assertEquals(session.createMessage().getClass(), got.getClass());
        assertNull(got.getBody(Object.class));
    }

    @Test
    void emptyBodiesKeepTheirKind() throws JMSException {
        assertNull(roundTrip(session.createTextMessage(), TextMessage.class).getText());
        assertEquals("", roundTrip(message(""), TextMessage.class).getText());
        assertEquals(0, roundTrip(session.createBytesMessage(), BytesMessage.class).getBodyLength());
        assertFalse(roundTrip(session.createMapMessage(), MapMessage.class).getMapNames().hasMoreElements());
        assertNull(roundTrip(session.createObjectMessage(), ObjectMessage.class).getObject());
        assertThrows(MessageEOFException.class, roundTrip(session.createStreamMessage(), StreamMessage.class)::readObject);
    }

    @Test
    void textBody() throws JMSException {
        String text = "grüße\0\r\n日本語 😀".repeat(100);
        assertEquals(text, roundTrip(message(text), TextMessage.class).getText());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 255, 256, 5 << 20})
    void bytesBody(int size) throws JMSException {
        byte[] body = new byte[size];
        new Random(size).nextBytes(body);
        BytesMessage sent = session.createBytesMessage();
        sent.writeBytes(body);
        assertArrayEquals(body, roundTrip(sent, BytesMessage.class).getBody(byte[].class));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void objectBody(boolean amqpTyped) throws JMSException {
        ArrayList<Object> body = new ArrayList<>(List.of("a", 1, amqpTyped ? 2L : new BigDecimal("1.10")));
        ObjectMessage sent = session.createObjectMessage();
        sent.setBooleanProperty("JMS_AMQP_TYPED_ENCODING", amqpTyped);
        sent.setObject(body);
        assertEquals(body, roundTrip(sent, ObjectMessage.class).getObject());
    }

    private static Object[] bodyValues() {
        return Stream.concat(PROPERTY_VALUES.stream(), Stream.of('ß', new byte[] {0, -1}, null)).toArray();
    }

    @Test
    void mapBody() throws JMSException {
        Object[] values = bodyValues();
        MapMessage sent = session.createMapMessage();
        for (int i = 0; i < values.length; i++) {
            sent.setObject("key " + i, values[i]);
        }
        MapMessage got = roundTrip(sent, MapMessage.class);
        Object[] read = new Object[values.length];
        for (int i = 0; i < read.length; i++) {
            read[i] = got.getObject("key " + i);
        }
        assertArrayEquals(values, read);
    }

    @Test
    void streamBody() throws JMSException {
        Object[] values = bodyValues();
        StreamMessage sent = session.createStreamMessage();
        for (Object value : values) {
            sent.writeObject(value);
        }
        StreamMessage got = roundTrip(sent, StreamMessage.class);
        Object[] read = new Object[values.length];
        for (int i = 0; i < read.length; i++) {
            read[i] = got.readObject();
        }
        assertArrayEquals(values, read);
        assertThrows(MessageEOFException.class, got::readObject);
    }

    @Test
    void receivedMessageCanBeSentOn() throws JMSException {
        producer.send(queue("first"), message("a", "n", 1), DeliveryMode.PERSISTENT, 9, 3_600_000);
        Message got = roundTrip(receive(session.createConsumer(queue("first"))), TextMessage.class);
        assertEquals(List.of(queue, 1, 4, 0L),
            List.of(got.getJMSDestination(), got.getObjectProperty("n"), got.getJMSPriority(), got.getJMSExpiration()));
    }
}
