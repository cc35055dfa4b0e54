package orders;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.support.destination.JndiDestinationResolver;

/** A Spring listener that answers requests, and fails on an order that it cannot pack. */
@Configuration
@EnableJms
public class SpringOrders {
    @JmsListener(destination = "packing", concurrency = "2")
    public String pack(String order) {
        if (order.equals("elephant")) {
            throw new IllegalArgumentException("no box fits an " + order);
        }
        return order + " in a box";
    }

    @Bean
    ConnectionFactory connectionFactory() throws NamingException {
        return InitialContext.doLookup("orders");
    }

    @Bean
    DefaultJmsListenerContainerFactory jmsListenerContainerFactory(ConnectionFactory connections) {
        DefaultJmsListenerContainerFactory containers = new DefaultJmsListenerContainerFactory();
        containers.setConnectionFactory(connections);
        containers.setDestinationResolver(new JndiDestinationResolver());
        // Otherwise Spring acknowledges before it calls the listener, and a failed message is gone.
        containers.setSessionTransacted(true);
        containers.setErrorHandler(failure -> System.out.println("rolled back: " + failure.getCause().getMessage()));
        return containers;
    }

    @Bean
    JmsTemplate jmsTemplate(ConnectionFactory connections) {
        JmsTemplate template = new JmsTemplate(connections);
        template.setDestinationResolver(new JndiDestinationResolver());
        template.setReceiveTimeout(Check.PATIENCE);
        return template;
    }

    public static void main(String[] args) throws JMSException {
        try (AnnotationConfigApplicationContext spring = new AnnotationConfigApplicationContext(SpringOrders.class)) {
            JmsTemplate jms = spring.getBean(JmsTemplate.class);
            Message reply = jms.sendAndReceive("packing", session -> session.createTextMessage("socks"));
            Check.that("reply", reply.getBody(String.class), "socks in a box");
            jms.convertAndSend("packing", "elephant");
            Check.that("dead letter", jms.receiveAndConvert("unpackable"), "elephant");
        }
    }
}
