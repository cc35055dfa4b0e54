import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.*;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.parallel.*;

/** The server dies and comes back on the same data (§6.2.12, §7.7). */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class CrashTest extends Case {
    private Connection failover() throws JMSException {
        return started(Server.factory("failover:(" + Server.URL + ")?failover.maxReconnectDelay=200"));
    }

    @Test
    void confirmedWorkSurvivesAndUncommittedWorkDoesNot() throws Exception {
        BlockingQueue<JMSException> losses = new LinkedBlockingQueue<>();
        connection.setExceptionListener(losses::add);
        session.createSharedDurableConsumer(topic, name, "n = 1").close();
        Message sent = message("published", "n", (short) 1);
        producer.send(topic, sent);
        send(queue, "moved", "held");
        Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = transacted.createConsumer(queue);
        expect(consumer, "moved");
        send(transacted, queue("out"), "committed");
        transacted.commit();
        expect(consumer, "held");
        send(transacted, queue("out"), "uncommitted");
        producer.setDeliveryDelay(2000);
        producer.send(queue("delayed"), message("later"));

        Server.crash();

        next(losses);
        session = connect().createSession();
        expectQueued(queue, "held");
        // Where a commit is not one batch, its sends may repeat after a crash.
        assertEquals(List.of("committed"), texts(session.createBrowser(queue("out"))).stream().distinct().toList());
        expect(session.createConsumer(queue("delayed")), "later");
        Message got = expect(session.createSharedDurableConsumer(topic, name, "n = 1"), "published");
        assertEquals(List.of(sent.getJMSMessageID(), (short) 1), List.of(got.getJMSMessageID(), got.getObjectProperty("n")));
    }

    @Test
    void failoverRestoresConsumersAndRollsBackOpenTransactions() throws Exception {
        Connection lasting = failover();
        session = lasting.createSession();
        MessageConsumer consumer = session.createConsumer(queue);
        MessageConsumer subscriber = session.createSharedDurableConsumer(topic, name);
        MessageProducer sender = session.createProducer(queue);
        Session transacted = lasting.createSession(Session.SESSION_TRANSACTED);
        send(transacted, queue, "in doubt");

        Server.crash();

        sender.send(message("after"));
        assertThrows(TransactionRolledBackException.class, transacted::commit);
        send(transacted, queue, "again");
        transacted.commit();
        expectOnly(consumer, queue, "after", "again");
        expectOnly(subscriber, topic);
    }

    @Test
    void failoverLosesNothingUnderLoad() throws Exception {
        BlockingQueue<String> arrivals = new LinkedBlockingQueue<>();
        failover().createSession().createConsumer(queue).setMessageListener(listener(message -> arrivals.add(message.getBody(String.class))));
        Session sending = failover().createSession();
        FutureTask<Void> load = new FutureTask<>(() -> {
            send(sending, queue, numbers(300));
            return null;
        });
        new Thread(load).start();
        Set<String> missing = new HashSet<>(List.of(numbers(300)));
        while (missing.size() > 280) {
            missing.remove(next(arrivals));
        }

        Server.crash();

        load.get();
        while (!missing.isEmpty()) {
            missing.remove(next(arrivals));
        }
    }
}
