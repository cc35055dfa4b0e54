package orders;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Topic;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** A shop's order flow in plain JMS 2.0. */
public final class PlainOrders {
    private final JMSContext context;
    private final Queue newOrders = InitialContext.doLookup("new");
    private final Queue payments = InitialContext.doLookup("payments");
    private final Topic shipped = InitialContext.doLookup("shipped");

    private PlainOrders(JMSContext context) throws NamingException {
        this.context = context;
    }

    public static void main(String[] args) throws NamingException, JMSException {
        ConnectionFactory factory = InitialContext.doLookup("orders");
        try (JMSContext context = factory.createContext()) {
            PlainOrders shop = new PlainOrders(context);
            shop.placeOrders();
            shop.pickLargeOrdersFirst();
            shop.checkPaymentLater();
            shop.catchUpOnShipments();
        }
    }

    private void placeOrders() throws JMSException {
        try (JMSContext transacted = context.createContext(JMSContext.SESSION_TRANSACTED)) {
            transacted.createProducer().setProperty("amount", 900).send(newOrders, "abandoned");
            transacted.rollback();
            transacted.createProducer().setProperty("amount", 20).send(newOrders, "socks");
            transacted.createProducer().setProperty("amount", 700).send(newOrders, "bicycle");
            transacted.commit();
        }
        try (QueueBrowser browser = context.createBrowser(newOrders)) {
            Enumeration<?> waiting = browser.getEnumeration();
            Check.that("orders waiting", Collections.list(waiting).size(), 2);
        }
    }

    private void pickLargeOrdersFirst() {
        try (JMSConsumer large = context.createConsumer(newOrders, "amount > 100")) {
            Check.that("large order", next(large), "bicycle");
        }
        try (JMSConsumer any = context.createConsumer(newOrders)) {
            Check.that("other order", next(any), "socks");
        }
    }

    private void checkPaymentLater() throws JMSException {
        context.createProducer().setDeliveryDelay(1000).send(payments, "bicycle");
        try (JMSConsumer consumer = context.createConsumer(payments)) {
            Message due = consumer.receive(Check.PATIENCE);
            Check.that("payment check waited a second", System.currentTimeMillis() - due.getJMSTimestamp() >= 1000, true);
        }
    }

    private void catchUpOnShipments() {
        context.createSharedDurableConsumer(shipped, "tracking").close();
        context.createProducer().send(shipped, "bicycle").send(shipped, "socks");
        try (JMSConsumer tracking = context.createSharedDurableConsumer(shipped, "tracking")) {
            Check.that("shipped while away", List.of(next(tracking), next(tracking)), List.of("bicycle", "socks"));
        }
        context.unsubscribe("tracking");
    }

    private static String next(JMSConsumer consumer) {
        return consumer.receiveBody(String.class, Check.PATIENCE);
    }
}
