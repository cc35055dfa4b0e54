package orders.provider;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.jndi.JmsInitialContextFactory;

/**
 * Qpid's JNDI context, in which the durable subscription of a message-driven bean is a shared one.
 * The generic resource adapter has no setting for that: it always asks for an unshared one.
 * It is only for beans: its factories cannot make a JMSContext.
 */
public final class SharingContextFactory extends JmsInitialContextFactory {
    @Override
    protected JmsConnectionFactory createConnectionFactory(Map<String, String> properties) {
        JmsConnectionFactory factory = new JmsConnectionFactory() {
            @Override
            public Connection createConnection(String user, String password) throws JMSException {
                return sharing(super.createConnection(user, password));
            }
        };
        Map<String, String> unknown = factory.setProperties(properties);
        if (!unknown.isEmpty()) {
            throw new IllegalArgumentException("unknown connection factory properties: " + unknown.keySet());
        }
        return factory;
    }

    private static Connection sharing(Connection connection) {
        InvocationHandler redirect = (proxy, called, arguments) -> {
            Method method = called.getName().equals("createDurableConnectionConsumer")
                ? Connection.class.getMethod("createSharedDurableConnectionConsumer", called.getParameterTypes())
                : called;
            try {
                return method.invoke(connection, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return (Connection) Proxy.newProxyInstance(Connection.class.getClassLoader(), new Class<?>[] {Connection.class}, redirect);
    }
}
