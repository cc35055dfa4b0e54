"""Ships COUNT orders over STOMP, each in one transaction with its audit event."""

import os
import queue
import sys
from urllib.parse import urlsplit

import stomp
from stomp.utils import Frame

WAIT_SECONDS = 60


class Inbox(stomp.ConnectionListener):
    """Hands frames from stomp.py's thread to the main one."""

    def __init__(self) -> None:
        self.orders: queue.Queue[Frame] = queue.Queue()
        self.receipts: queue.Queue[Frame] = queue.Queue()

    def on_message(self, frame: Frame) -> None:
        self.orders.put(frame)

    def on_receipt(self, frame: Frame) -> None:
        self.receipts.put(frame)

    def on_error(self, frame: Frame) -> None:
        print("the gateway said:", frame.headers.get("message"), file=sys.stderr)


def main(count: int) -> None:
    url = urlsplit(os.environ.get("JMSGATE_URL", "stomp://127.0.0.1:61613"))
    connection, inbox = stomp.Connection12([(url.hostname, url.port)]), Inbox()
    connection.set_listener("inbox", inbox)
    connection.connect("shop", os.environ["SHOP_PASSWORD"], wait=True)
    connection.subscribe("/queue/orders.open", "orders", "client-individual")
    for _ in range(count):
        order = inbox.orders.get(timeout=WAIT_SECONDS)
        transaction = connection.begin()
        connection.send("/queue/orders.audit", order.body, "text/plain", event="shipped", transaction=transaction)
        connection.ack(order.headers["ack"], transaction)
        connection.commit(transaction, receipt=transaction)
        inbox.receipts.get(timeout=WAIT_SECONDS)
        print("warehouse: shipped", order.body)
    connection.disconnect()


if __name__ == "__main__":
    main(int(sys.argv[1]))
