import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.*;

/** Connections and client ids (§6.1). */
class ConnectionTest extends Case {
    @Test
    void clientIdHasOneHolder() throws JMSException {
        Connection holder = connectAs(name);
        Connection second = closeLater(factory().createConnection());
        assertThrows(InvalidClientIDException.class, () -> second.setClientID(name));
        expectOnly(holder.createSession().createConsumer(queue), queue);
    }

    @Test
    void clientIdIsFreeOnceCloseReturns() throws JMSException {
        for (int i = 0; i < 10; i++) {
            try (Connection holder = connectAs(name)) {
                assertEquals(name, holder.getClientID());
            }
        }
    }

    @Test
    void clientIdIsSetFirstAndOnce() throws JMSException {
        assertThrows(jakarta.jms.IllegalStateException.class, () -> connection.setClientID(name));
        Connection configured = closeLater(factory("jms.clientID=" + name).createConnection());
        assertThrows(jakarta.jms.IllegalStateException.class, () -> configured.setClientID("other"));
    }

    /** The client logs in at once, but opens the connection only at its first use. */
    @Test
    void firstUseMayComeLongAfterTheLogin() throws Exception {
        Connection unused = closeLater(factory().createConnection());
        waitUntilAfter(System.currentTimeMillis() + 12_000);
        unused.setClientID(name);
        send(unused.createSession(), queue, "a");
        expectQueued(queue, "a");
    }

    @Test
    void stoppedConnectionSendsButReceivesNothing() throws JMSException {
        Connection stopped = closeLater(factory().createConnection());
        Session own = stopped.createSession();
        MessageConsumer consumer = own.createConsumer(queue);
        send(own, queue, "a", "b");
        assertNull(consumer.receive(100));
        stopped.start();
        expect(consumer, "a");
        stopped.stop();
        assertNull(consumer.receive(100));
        stopped.start();
        expectDelivery(consumer, "b", 1);
    }

    @Test
    void serverKeepsAnIdleConnectionAlive() throws Exception {
        MessageConsumer consumer = consumer(queue, "amqp.idleTimeout=4000");
        waitUntilAfter(System.currentTimeMillis() + 9000);
        expectOnly(consumer, queue);
    }

    @Test
    void carriesManySessions() throws JMSException {
        List<MessageConsumer> subscribers = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            subscribers.add(connection.createSession().createConsumer(topic));
        }
        send(topic, "a");
        for (MessageConsumer subscriber : subscribers) {
            expect(subscriber, "a");
        }
    }

    @Test
    void smallFramesCarryLargeMessages() throws JMSException {
        Session narrow = connect("amqp.maxFrameSize=1024").createSession();
        String text = "0123456789".repeat(20_000);
        send(narrow, queue, text, "after");
        expect(narrow.createConsumer(queue), text, "after");
    }

    @Test
    void wrongPasswordIsASecurityError() {
        assertThrows(JMSSecurityException.class, () -> closeLater(factory().createConnection(Server.USER, "wrong")).start());
        assertThrows(JMSSecurityException.class, () -> closeLater(factory().createConnection(null, null)).start());
        assertThrows(JMSSecurityRuntimeException.class, () -> closeLater(factory().createContext(Server.USER, "wrong")).start());
    }
}
