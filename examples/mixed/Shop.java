import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import org.apache.qpid.jms.JmsConnectionFactory;

/** Places orders over JMS, each in one transaction with its audit event. */
public final class Shop {
    public static void main(String[] items) {
        ConnectionFactory factory = new JmsConnectionFactory(System.getenv().getOrDefault("JMSGATE_AMQP_URL", "amqp://127.0.0.1:5673"));
        try (JMSContext context = factory.createContext("shop", System.getenv("SHOP_PASSWORD"), JMSContext.SESSION_TRANSACTED)) {
            // A basket that is given up leaves neither an order nor an event.
            order(context, "piano");
            context.rollback();
            for (String item : items) {
                order(context, item);
                context.commit();
                System.out.println("shop: placed " + item);
            }
        }
    }

    private static void order(JMSContext context, String item) {
        JMSProducer producer = context.createProducer();
        producer.send(context.createQueue("orders.open"), item);
        producer.setProperty("event", "placed").send(context.createQueue("orders.audit"), item);
    }
}
