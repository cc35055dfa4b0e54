import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** JMS and STOMP clients together. */
@Tag("jmsgate")
class StompTest extends Case {
    private Stomp stomp;
    private String queueName, topicName;

    @BeforeEach
    void connectStomp() throws IOException, JMSException {
        stomp = closeLater(new Stomp());
        queueName = "/queue/" + queue.getQueueName();
        topicName = "/topic/" + topic.getTopicName();
    }

    private Stomp.Frame overToStomp(Message message) throws Exception {
        producer.send(queue, message, DeliveryMode.PERSISTENT, 7, 3_600_000);
        stomp.subscribe(queueName);
        return stomp.receive();
    }

    private <M extends Message> M overToJms(Class<M> kind, String body, String... headers) throws Exception {
        stomp.send(queueName, body, headers);
        return assertInstanceOf(kind, receive(session.createConsumer(queue)));
    }

    @Test
    void textReachesStompPlain() throws Exception {
        Message sent = message("grüße", "n", 5, "vip", true, "rate", 1.5, "JMSXGroupID", "g");
        sent.setJMSCorrelationID("c");
        sent.setJMSType("t");
        sent.setJMSReplyTo(topic);
        Stomp.Frame got = overToStomp(sent);
        assertEquals("grüße", got.text());
        assertEquals(
            List.of("5", "true", "1.5", "g", "c", "t", topicName, "7", sent.getJMSMessageID(), "" + sent.getJMSTimestamp(), "" + sent.getJMSExpiration()),
            Stream.of("n", "vip", "rate", "JMSXGroupID", "correlation-id", "type", "reply-to", "priority", "message-id", "timestamp", "expires")
                .map(got.headers()::get).toList());
    }

    @Test
    void bytesReachStompPlain() throws Exception {
        BytesMessage sent = session.createBytesMessage();
        sent.writeBytes(new byte[] {0, -1, 10});
        assertArrayEquals(new byte[] {0, -1, 10}, overToStomp(sent).body());
    }

    @Test
    void mapReachesStompAsClassicsJson() throws Exception {
        MapMessage sent = session.createMapMessage();
        sent.setInt("amount", 12);
        assertEquals("{\"map\":{\"entry\":[{\"string\":\"amount\",\"int\":12}]}}", overToStomp(sent).text());
    }

    @Test
    void textFromStompIsATextMessage() throws Exception {
        TextMessage got = overToJms(TextMessage.class, "grüße", "content-type:application/json", "content-length:7",
            "n:5", "correlation-id:c", "type:t", "priority:7", "reply-to:" + topicName, "JMSXGroupID:g", "JMSXGroupSeq:2");
        assertEquals(List.of("grüße", 5, "c", "t", 7, topic, queue, "g", 2, DeliveryMode.PERSISTENT),
            List.of(got.getText(), got.getIntProperty("n"), got.getJMSCorrelationID(), got.getJMSType(), got.getJMSPriority(), got.getJMSReplyTo(),
                got.getJMSDestination(), got.getStringProperty("JMSXGroupID"), got.getIntProperty("JMSXGroupSeq"), got.getJMSDeliveryMode()));
        assertTrue(got.getJMSMessageID().startsWith("ID:") && got.getJMSTimestamp() > 0);
    }

    @Test
    void timesFromStompAreKept() throws Exception {
        long due = System.currentTimeMillis() + 500, expiry = due + 3_600_000;
        Message got = overToJms(Message.class, "a", "delivery-time:" + due, "expires:" + expiry, "persistent:false");
        assertEquals(List.of(due, expiry, DeliveryMode.NON_PERSISTENT), List.of(got.getJMSDeliveryTime(), got.getJMSExpiration(), got.getJMSDeliveryMode()));
    }

    @Test
    void headerThatIsNoJavaNameCanBeRead() throws Exception {
        stomp.send(queueName, "a", "order-kind:rush");
        assertEquals("rush", receive(consumer(queue, "jms.validatePropertyNames=false")).getStringProperty("order-kind"));
    }

    @Test
    void bytesFromStompAreABytesMessage() throws Exception {
        assertArrayEquals(new byte[] {'a', 0, 'b'}, overToJms(BytesMessage.class, "a\0b", "content-length:3").getBody(byte[].class));
    }

    @Test
    void jsonMapFromStompIsAMapMessage() throws Exception {
        MapMessage got = overToJms(MapMessage.class, "{\"amount\":12,\"region\":\"EU\"}", "transformation:jms-map-json");
        assertEquals(List.of(12L, "EU"), List.of(got.getLong("amount"), got.getString("region")));
    }

    @Test
    void selectorsWorkBothWays() throws Exception {
        MessageConsumer consumer = session.createConsumer(topic, "amount > 5");
        stomp.subscribe(topicName, "selector:amount > 5");
        stomp.send(topicName, "small", "amount:1");
        stomp.send(topicName, "from STOMP", "amount:12");
        producer.send(topic, message("amount as text", "amount", "12"));
        producer.send(topic, message("from JMS", "amount", 12));
        expect(consumer, "from STOMP", "from JMS");
        assertEquals(List.of("from STOMP", "from JMS"), List.of(stomp.receive().text(), stomp.receive().text()));
    }

    @Test
    void selectsOnTheIdOfAStompMessage() throws Exception {
        stomp.send(queueName, "a");
        stomp.send(queueName, "b");
        Message first = (Message) session.createBrowser(queue).getEnumeration().nextElement();
        assertEquals(List.of("a"), texts(session.createBrowser(queue, "JMSMessageID = '" + first.getJMSMessageID() + "'")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "shared", "shared durable"})
    void consumersShare(String what) throws Exception {
        String[] one = {"ack:client", "prefetch-count:1", "subscription-name:" + name, "shared:true", "durable:" + what.endsWith("durable")};
        MessageConsumer consumer = switch (what) {
            case "queue" -> session.createConsumer(queue);
            case "shared" -> session.createSharedConsumer(topic, name);
            default -> session.createSharedDurableConsumer(topic, name);
        };
        if (what.equals("queue")) {
            stomp.subscribe(queueName, one[0], one[1]);
        } else {
            stomp.subscribe(topicName, one);
        }
        send(what.equals("queue") ? queue : topic, numbers(5));
        Set<String> seen = new HashSet<>(Set.of(stomp.receive().text()));
        for (int i = 0; i < 4; i++) {
            seen.add(receive(consumer).getBody(String.class));
        }
        assertEquals(Set.of(numbers(5)), seen);
    }

    @ParameterizedTest
    @EnumSource
    void stompAnswersJms(TemporaryTest.Kind kind) throws Exception {
        Message request = message("request");
        request.setJMSReplyTo(kind.create(session));
        MessageConsumer replies = session.createConsumer(request.getJMSReplyTo());
        Stomp.Frame got = overToStomp(request);
        stomp.send(got.headers().get("reply-to"), "reply", "correlation-id:" + got.headers().get("message-id"));
        assertEquals(request.getJMSMessageID(), expect(replies, "reply").getJMSCorrelationID());
    }

    @Test
    void jmsAnswersStomp() throws Exception {
        stomp.subscribe("/temp-queue/replies");
        Message request = overToJms(Message.class, "request", "reply-to:/temp-queue/replies", "correlation-id:7");
        Message reply = message("reply");
        reply.setJMSCorrelationID(request.getJMSCorrelationID());
        session.createProducer(request.getJMSReplyTo()).send(reply);
        Stomp.Frame got = stomp.receive();
        assertEquals(List.of("reply", "7"), List.of(got.text(), got.headers().get("correlation-id")));
    }
}
