"""A shop's order flow on jmsgate. Each step checks what it gets."""

from __future__ import annotations

import argparse
import os
import sys
import time
import uuid

from stomp.exception import StompException

from shop_client import Client, GatewayError, Order

# Names of this run's own keep it clear of what an earlier one left behind.
RUN = uuid.uuid4().hex[:8]
NEW_ORDERS = f"/queue/orders.new.{RUN}"
INVOICES = f"/queue/orders.invoices.{RUN}"
PAYMENT_CHECKS = f"/queue/orders.payment.{RUN}"
PACKING = f"/queue/orders.packing.{RUN}"
PACKING_DEAD_LETTERS = f"/queue/DLQ.orders.packing.{RUN}"
SHIPPED = f"/topic/orders.shipped.{RUN}"

ORDERS: list[Order] = [
    {"id": 1, "item": "kettle", "priority": 4},
    {"id": 2, "item": "insulin", "priority": 9},
    {"id": 3, "item": "socks", "priority": 4},
    {"id": 4, "item": "birthday cake", "priority": 7},
]
PAYMENT_DELAY_MS = 500
MAX_DELIVERIES = 10


class WrongResult(Exception):
    """The gateway did not do what JMS promises."""


def expect(what: str, got: object, want: object) -> None:
    if got != want:
        raise WrongResult(f"{what}: got {got}, expected {want}")
    print(f"ok  {what}: {got}", flush=True)


def take_ids(client: Client, count: int) -> list[int]:
    return [client.take().order["id"] for _ in range(count)]


def place(shop: Client, order: Order, commit: bool = True) -> None:
    """An order and its invoice are stored together, or not at all."""
    with shop.transaction(commit) as transaction:
        shop.send(NEW_ORDERS, order, {**transaction, "priority": str(order["priority"])})
        shop.send(INVOICES, order, transaction)


def place_orders(url: str) -> None:
    with Client(url) as shop, Client(url) as accounts:
        # Had the abort let this one through, it would be first on both queues.
        place(shop, {"id": 0, "item": "cancelled", "priority": 9}, commit=False)
        for order in ORDERS:
            place(shop, order)
        accounts.subscribe(INVOICES)
        expect("invoices of committed orders", take_ids(accounts, len(ORDERS)), [1, 2, 3, 4])


def pick_urgent_orders(url: str) -> None:
    with Client(url) as courier, Client(url) as post:
        courier.subscribe(NEW_ORDERS, {"selector": "priority > 5"})
        expect("urgent orders", take_ids(courier, 2), [2, 4])
        post.subscribe(NEW_ORDERS)
        expect("orders that the selector left", take_ids(post, 2), [1, 3])


def check_payment_later(url: str) -> None:
    with Client(url) as shop:
        shop.subscribe(PAYMENT_CHECKS)
        sent = time.monotonic()
        shop.send(PAYMENT_CHECKS, ORDERS[0], {"delivery-delay": str(PAYMENT_DELAY_MS)})
        check = shop.receive()
        waited_ms = (time.monotonic() - sent) * 1000
        shop.ack(check)
        expect("order to check payment of", check.order["id"], 1)
        expect(f"waited {PAYMENT_DELAY_MS} ms or more", waited_ms >= PAYMENT_DELAY_MS, True)


def share_durable_subscription(url: str) -> None:
    name = {"subscription-name": f"mailer-{RUN}"}
    mailer = {**name, "durable": "true", "shared": "true", "prefetch-count": "1"}
    with Client(url) as worker:
        worker.subscribe(SHIPPED, mailer)
    with Client(url) as warehouse:  # while no worker is connected
        for order in ORDERS:
            warehouse.send(SHIPPED, order)
    with Client(url) as first, Client(url) as second:
        workers = [first, second]
        for worker in workers:
            worker.subscribe(SHIPPED, mailer)
        mailed = []
        for _ in range(len(ORDERS) // len(workers)):
            # With a prefetch of 1, a busy worker leaves the next order to the other.
            for worker, message in [(worker, worker.receive()) for worker in workers]:
                mailed.append(message.order["id"])
                worker.ack(message)
        expect("shipments mailed once by two workers", sorted(mailed), [1, 2, 3, 4])
        first.unsubscribe(SHIPPED)
        second.unsubscribe(SHIPPED, name)  # with the name, this deletes the subscription


def dead_letter_poison_order(url: str) -> None:
    with Client(url) as packer, Client(url) as support:
        packer.send(PACKING, {"id": 13, "item": None})
        packer.subscribe(PACKING)
        counts = []
        for _ in range(MAX_DELIVERIES):
            message = packer.receive()
            counts.append(int(message.headers["JMSXDeliveryCount"]))
            packer.nack(message)
        expect("tries of the poison order", counts, list(range(1, MAX_DELIVERIES + 1)))
        support.subscribe(PACKING_DEAD_LETTERS)
        dead = support.take()
        expect("dead letter", (dead.order["id"], dead.headers.get("original-destination")), (13, PACKING))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--url",
        default=os.environ.get("JMSGATE_URL", "stomp://127.0.0.1:61613"),
        help="the gateway (default: $JMSGATE_URL, else stomp://127.0.0.1:61613)",
    )
    url = parser.parse_args().url
    if not url.startswith("stomp://"):
        parser.error(f"expected stomp://HOST:PORT, not {url!r}")
    try:
        place_orders(url)
        pick_urgent_orders(url)
        check_payment_later(url)
        share_durable_subscription(url)
        dead_letter_poison_order(url)
    except (WrongResult, GatewayError) as error:
        sys.exit(f"FAILED  {error}")
    except StompException as error:
        sys.exit(f"FAILED  {type(error).__name__} at {url}; is `jmsgate serve` running?")


if __name__ == "__main__":
    main()
