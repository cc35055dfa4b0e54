package orders;

import java.util.Objects;

/** Ends the program at the first wrong result. */
final class Check {
    /** How long to wait for a message, in milliseconds. */
    static final long PATIENCE = 60_000;

    private Check() {}

    static void that(String what, Object found, Object expected) {
        if (!Objects.equals(found, expected)) {
            throw new IllegalStateException(what + ": expected " + expected + ", found " + found);
        }
        System.out.println(what + ": " + found);
    }
}
