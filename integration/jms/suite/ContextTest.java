import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.*;

/** The simplified API (§2.8). */
class ContextTest extends Case {
    private JMSContext context(int mode) {
        return closeLater(factory().createContext(mode));
    }

    private JMSContext context() {
        return context(JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Test
    void sendsAndReceivesBodies() {
        JMSContext context = context();
        context.createProducer().send(queue, "text").send(queue, new byte[] {1, 2}).send(queue, Map.<String, Object>of("n", 1)).send(queue, 7L);
        JMSConsumer consumer = context.createConsumer(queue);
        assertEquals("text", consumer.receiveBody(String.class, PATIENCE));
        assertArrayEquals(new byte[] {1, 2}, consumer.receiveBody(byte[].class, PATIENCE));
        assertEquals(Map.of("n", 1), consumer.receiveBody(Map.class, PATIENCE));
        assertEquals(7L, consumer.receiveBody(Long.class, PATIENCE));
        assertNull(consumer.receiveBodyNoWait(String.class));
    }

    @Test
    void bodyOfTheWrongTypeComesAgainUncounted() throws JMSException {
        send(queue, "a");
        JMSConsumer consumer = context().createConsumer(queue);
        assertThrows(MessageFormatRuntimeException.class, () -> consumer.receiveBody(Map.class, PATIENCE));
        assertEquals(1, consumer.receive(PATIENCE).getIntProperty("JMSXDeliveryCount"));
    }

    @Test
    void producerSetsHeadersAndProperties() throws Exception {
        AsyncSendTest.Completions completions = new AsyncSendTest.Completions();
        context().createProducer().setAsync(completions).setDeliveryDelay(300).setPriority(8).setJMSType("t").setProperty("n", 5L).send(queue, "a");
        assertEquals("a", next(completions.results));
        Message got = expect(session.createConsumer(queue, "n = 5"), "a");
        assertEquals(List.of(8, "t", 300L), List.of(got.getJMSPriority(), got.getJMSType(), got.getJMSDeliveryTime() - got.getJMSTimestamp()));
    }

    @Test
    void acknowledgesAndRecovers() throws JMSException {
        send(queue, "a", "b");
        try (JMSContext context = context(JMSContext.CLIENT_ACKNOWLEDGE)) {
            JMSConsumer consumer = context.createConsumer(queue);
            assertEquals("a", consumer.receiveBody(String.class, PATIENCE));
            context.recover();
            assertEquals("a", consumer.receiveBody(String.class, PATIENCE));
            context.acknowledge();
        }
        expectQueued(queue, "b");
    }

    @Test
    void commitsAndRollsBack() throws JMSException {
        JMSContext context = context().createContext(JMSContext.SESSION_TRANSACTED);
        context.createProducer().send(queue, "dropped");
        context.rollback();
        context.createProducer().send(queue, "kept");
        context.commit();
        expectQueued(queue, "kept");
    }

    @Test
    void listensOnASharedDurableSubscription() throws Exception {
        JMSContext context = context();
        context.createSharedDurableConsumer(topic, name).close();
        context.createProducer().send(topic, "a");
        BlockingQueue<Message> arrivals = new LinkedBlockingQueue<>();
        try (JMSConsumer consumer = context.createSharedDurableConsumer(topic, name)) {
            consumer.setMessageListener(arrivals::add);
            assertEquals("a", next(arrivals).getBody(String.class));
        }
        context.unsubscribe(name);
    }

    @Test
    void errorsAreTheUncheckedKinds() throws JMSException {
        connectAs(name);
        assertThrows(InvalidClientIDRuntimeException.class, () -> context().setClientID(name));
        assertThrows(InvalidDestinationRuntimeException.class, () -> context().unsubscribe(name));
        assertThrows(InvalidSelectorRuntimeException.class, () -> context().createConsumer(queue, "a = = 1"));
    }
}
