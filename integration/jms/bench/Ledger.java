import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;

/** Numbers the messages of a run, and checks that each arrives once, whole, and in its producer's order. */
final class Ledger {
    private static final byte[] FILLING = new byte[256 - Integer.BYTES];

    static {
        new Random(1).nextBytes(FILLING);
    }

    private final int producers;
    private final BitSet arrived = new BitSet();

    Ledger(int producers) {
        this.producers = producers;
    }

    Message message(Session session, int producer, int sequence) throws JMSException {
        BytesMessage message = session.createBytesMessage();
        message.writeInt(sequence * producers + producer);
        message.writeBytes(FILLING);
        return message;
    }

    /** next has, for each producer, the least sequence that this consumer may still see. */
    void enter(Message message, int[] next) throws JMSException {
        byte[] body = message.getBody(byte[].class);
        int number = ByteBuffer.wrap(body).getInt();
        int producer = number % producers, sequence = number / producers;
        require(Arrays.equals(body, Integer.BYTES, body.length, FILLING, 0, FILLING.length), number, "is damaged");
        require(message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT, number, "is not persistent");
        require(sequence >= next[producer], number, "is out of order");
        next[producer] = sequence + 1;
        synchronized (this) {
            require(!arrived.get(number), number, "came twice");
            arrived.set(number);
        }
    }

    synchronized void requireAll(int producer, int sent) {
        for (int number = producer; number < sent * producers; number += producers) {
            require(arrived.get(number), number, "is missing");
        }
    }

    private static void require(boolean holds, int number, String otherwise) {
        if (!holds) {
            throw new AssertionError("message " + number + " " + otherwise);
        }
    }
}
