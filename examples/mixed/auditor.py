"""Prints the next COUNT audit events. It is a plain Kafka consumer, and knows nothing of the gateway."""

import os
import sys
from itertools import islice

from kafka import KafkaConsumer


def main(count: int) -> None:
    consumer = KafkaConsumer(
        "audit.orders",
        bootstrap_servers=os.environ["JMSGATE_KAFKA"],
        group_id="auditors",
        auto_offset_reset="earliest",
        isolation_level="read_committed",  # the bridge writes in transactions
        consumer_timeout_ms=60_000,
    )
    printed = 0
    for record in islice(consumer, count):
        headers = {name: value.decode() for name, value in record.headers}
        print(f"auditor: {headers['event']} {record.value.decode()}, from {headers['origin']}")
        printed += 1
    consumer.close()
    if printed < count:
        sys.exit(f"only {printed} events of {count} came")


if __name__ == "__main__":
    main(int(sys.argv[1]))
