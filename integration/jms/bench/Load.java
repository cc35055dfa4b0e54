import jakarta.jms.ConnectionFactory;
import java.time.Duration;
import org.apache.qpid.jms.JmsConnectionFactory;

/**
 * Puts a load on an AMQP server: java Load URL SERVER_PID WORKLOAD:MILLISECONDS...
 *
 * <p>A workload is async or transacted. It makes these runs, and prints a line for each:
 * the messages delivered, then in nanoseconds the time they took, the server's CPU time and its own.
 */
public final class Load {
    private Load() {}

    public static void main(String[] args) throws Exception {
        ConnectionFactory factory = new JmsConnectionFactory(args[0]);
        ProcessHandle server = ProcessHandle.of(Long.parseLong(args[1])).orElseThrow();
        for (int i = 2; i < args.length; i++) {
            String[] plan = args[i].split(":");
            try (Run run = new Run(factory, "bench." + i, plan[0].equals("transacted"))) {
                long serverBefore = cpuTime(server), clientBefore = cpuTime(ProcessHandle.current()), start = System.nanoTime();
                long messages = run.deliverFor(Duration.ofMillis(Long.parseLong(plan[1])));
                System.out.printf("%d %d %d %d%n", messages, System.nanoTime() - start,
                    cpuTime(server) - serverBefore, cpuTime(ProcessHandle.current()) - clientBefore);
            }
        }
    }

    private static long cpuTime(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toNanos();
    }
}
