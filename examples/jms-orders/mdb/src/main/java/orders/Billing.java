package orders;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Writes an invoice for each order of the shared durable subscription "billing". */
@MessageDriven(activationConfig = {
    @ActivationConfigProperty(propertyName = "jndiParameters",
        propertyValue = "java.naming.factory.initial=orders.provider.SharingContextFactory;java.naming.provider.url=${orders.url}"),
    @ActivationConfigProperty(propertyName = "connectionFactory", propertyValue = "ConnectionFactory"),
    @ActivationConfigProperty(propertyName = "destination", propertyValue = "dynamicTopics/orders.placed"),
    @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
    @ActivationConfigProperty(propertyName = "subscriptionName", propertyValue = "billing"),
})
// A delivery inside a JTA transaction would need XA.
@TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
public class Billing implements MessageListener {
    @Inject
    private JMSContext context;

    @Override
    public void onMessage(Message order) {
        try {
            context.createProducer()
                // An order that comes again after a crash gets no second invoice.
                .setProperty("_AMQ_DUPL_ID", order.getJMSMessageID())
                .send(context.createQueue("orders.invoices"), "invoice for " + order.getBody(String.class));
        } catch (JMSException | RuntimeException e) {
            // The adapter acknowledges the order even if this method throws.
            System.getLogger(Billing.class.getName()).log(System.Logger.Level.WARNING, "cannot bill an order", e);
            context.createProducer().send(context.createQueue("orders.unbilled"), order);
        }
    }
}
