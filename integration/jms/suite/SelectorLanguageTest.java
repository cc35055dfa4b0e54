import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import jakarta.jms.*;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.parallel.*;

/** The selector language (§3.8), judged by the server alone. */
@Execution(ExecutionMode.SAME_THREAD)
class SelectorLanguageTest extends Case {
    /** A selector is UNKNOWN if neither it nor its negation selects. */
    enum Truth { TRUE, FALSE, UNKNOWN, NOT_TRUE }

    record Row(Truth truth, String selector, Object... properties) {
        @Override
        public String toString() {
            String label = selector;
            for (int i = 0; i < properties.length; i += 2) {
                Object value = properties[i + 1];
                label += ", " + properties[i] + " is " + (value instanceof String ? "'" + value + "'" : value);
            }
            return label.replaceAll("\\s+", " ");
        }
    }

    private static final Truth T = Truth.TRUE, F = Truth.FALSE, U = Truth.UNKNOWN, NO = Truth.NOT_TRUE;

    private static final List<Row> ROWS = List.of(
        // Words and spaces.
        new Row(T, "notes=1 aNd inbox iS nUlL", "notes", 1, "Inbox", 1),
        new Row(T, "$a = 1 AND _b = 2", "$a", 1, "_b", 2),
        new Row(T, "größe = 1", "größe", 1),
        new Row(T, "a\t=\r\n1", "a", 1),
        new Row(T, "a = 'it''s'", "a", "it's"),
        new Row(T, "a = '日本語'", "a", "日本語"),
        new Row(F, "a = 'X'", "a", "x"),
        // Numbers.
        new Row(T, "a = .5e1", "a", (byte) 5),
        new Row(T, "a = 7.", "a", (short) 7),
        new Row(T, "a = 7E3", "a", 7000),
        new Row(T, "a = 010 + 0x10", "a", 24),
        new Row(T, "a = 5L", "a", 5),
        new Row(T, "a = -9223372036854775808", "a", Long.MIN_VALUE),
        new Row(T, "a = 1.5", "a", 1.5f),
        new Row(F, "a = 0.1", "a", 0.1f),
        new Row(F, "a = 9007199254740993", "a", 9007199254740992L),
        new Row(T, "a = 9007199254740992.0", "a", 9007199254740993L),
        new Row(T, "a + b * 2 = 7", "a", 1, "b", 3L),
        new Row(T, "(a + b) * 2 = 8", "a", 1, "b", 3.0),
        new Row(T, "-a < 0 AND a >= 1 AND a <= 1", "a", 1),
        new Row(T, "a / 2 = 3", "a", 7),
        new Row(T, "a + a < 0", "a", Integer.MAX_VALUE),
        new Row(U, "a / 0 = 1", "a", 1),
        new Row(U, "a * 2 = 4", "a", "2"),
        // Values keep their type.
        new Row(F, "n > 1", "n", "2"),
        new Row(F, "a <> 'x'", "a", 1),
        new Row(F, "a = TRUE", "a", "true"),
        new Row(T, "a <> FALSE", "a", true),
        new Row(T, "ok", "ok", true),
        new Row(F, "ok", "ok", false),
        new Row(NO, "ok", "ok", "true"),
        // Three-valued logic.
        new Row(U, "a = 1"),
        new Row(U, "a <> 1"),
        new Row(U, "a + 1 > 0"),
        new Row(T, "a IS NULL"),
        new Row(T, "a IS NULL", "a", null),
        new Row(F, "a IS NOT NULL"),
        new Row(T, "a = 1 OR b = 2", "b", 2),
        new Row(U, "a = 1 OR b = 2", "b", 3),
        new Row(F, "a = 1 AND b = 2", "b", 3),
        new Row(U, "a = 1 AND b = 2", "b", 2),
        new Row(U, "a = 1 AND b = 2"),
        new Row(T, "NOT a = 1", "a", 2),
        new Row(T, "a = 1 OR a = 2 AND a = 3", "a", 1),
        // BETWEEN, IN and LIKE.
        new Row(T, "a BETWEEN 1 AND 5", "a", 1),
        new Row(F, "a BETWEEN 5 AND 1", "a", 3),
        new Row(F, "a NOT BETWEEN 1 AND 5", "a", "9"),
        new Row(T, "a NOT BETWEEN 5 AND b", "a", 1),
        new Row(T, "a BETWEEN 1 AND 5 AND b", "a", 5, "b", true),
        new Row(T, "a IN ('x', 'y')", "a", "y"),
        new Row(T, "a NOT IN ('x', 'y')", "a", "z"),
        new Row(U, "a NOT IN ('x')"),
        new Row(NO, "a IN ('3')", "a", 3),
        new Row(NO, "a NOT IN ('x')", "a", 3),
        new Row(T, "a LIKE '12%3'", "a", "123"),
        new Row(F, "a LIKE '12%3'", "a", "1234"),
        new Row(F, "a LIKE 'a.c'", "a", "abc"),
        new Row(T, "a LIKE 'a_b%'", "a", "a\nb"),
        new Row(T, "a LIKE '_'", "a", "😀"),
        new Row(T, "a LIKE '5!%' ESCAPE '!'", "a", "5%"),
        new Row(F, "a LIKE '5!%' ESCAPE '!'", "a", "50"),
        new Row(T, "a LIKE '5!!' ESCAPE '!'", "a", "5!"),
        new Row(T, "a LIKE 'x\\_'", "a", "x\\y"),
        new Row(U, "a LIKE '%'"),
        new Row(NO, "a LIKE '3'", "a", 3),
        new Row(NO, "a NOT LIKE 'x'", "a", 3),
        new Row(F, "JMSDeliveryMode = 2"));

    @TestFactory
    Stream<DynamicTest> evaluates() throws JMSException {
        for (Row row : ROWS) {
            producer.send(queue, message(row.toString(), row.properties));
        }
        Session browsing = connect(NO_VALIDATION).createSession();
        return ROWS.stream().map(row -> dynamicTest(row.toString(), () -> {
            assertEquals(row.truth == T, selects(browsing, row.selector, row), "it selects");
            if (row.truth != NO) {
                assertEquals(row.truth == F, selects(browsing, "NOT (" + row.selector + ")", row), "its negation selects");
            }
        }));
    }

    private boolean selects(Session browsing, String selector, Row row) throws JMSException {
        return texts(browsing.createBrowser(queue, selector)).contains(row.toString());
    }

    @TestFactory
    Stream<DynamicTest> refuses() throws JMSException {
        Session unchecked = connect(NO_VALIDATION).createSession();
        return Stream.of("a =", "(a = 1", "a = 'x", "a == 1", "a = NULL", "a != 1", "a + 1", "like = 1", "a > 'x'", "a < TRUE",
                "a BETWEEN 'a' AND 'z'", "a IN (1)", "a IN ()", "a LIKE b", "a LIKE 'x' ESCAPE 'ab'", "a LIKE 'x!' ESCAPE '!'",
                "a = 1 /* comment */", "a = 9223372036854775808")
            .map(selector -> dynamicTest(selector, () -> {
                assertThrows(JMSException.class, () -> unchecked.createConsumer(queue, selector).close());
                unchecked.createConsumer(queue, "a = 1").close();
            }));
    }
}
