import java.io.File;
import org.apache.activemq.broker.BrokerService;

/**
 * Runs ActiveMQ Classic with one STOMP listener: java Classic DATA_DIR PORT.
 *
 * <p>The store is KahaDB with its defaults, as in the distribution's activemq.xml. That file's
 * pending-message limit on topics is left out, since it drops messages and the benchmark fails a
 * run that loses any.
 */
public final class Classic {
    public static void main(String[] args) throws Exception {
        BrokerService broker = new BrokerService();
        broker.setDataDirectoryFile(new File(args[0]));
        broker.getManagementContext().setCreateConnector(false);
        broker.getSystemUsage().getMemoryUsage().setPercentOfJvmHeap(70);
        broker.addConnector("stomp://127.0.0.1:" + args[1]
                + "?maximumConnections=1000&wireFormat.maxFrameSize=104857600");
        broker.start();
        broker.waitUntilStopped();
    }
}
