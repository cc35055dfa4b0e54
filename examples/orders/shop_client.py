"""A blocking face on stomp.py, whose own interface is callbacks."""

from __future__ import annotations

import json
import queue
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import stomp
from stomp.utils import Frame

Order = dict[str, Any]
Headers = dict[str, str]

WAIT_SECONDS = 90  # more than the longest default wait between two deliveries


class GatewayError(Exception):
    """The gateway refused something, or did not answer."""


@dataclass(frozen=True)
class Message:
    """An order as it was delivered."""

    order: Order
    headers: Headers


class Client(stomp.ConnectionListener):
    """One connection. Each call returns once the gateway has confirmed it."""

    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        self._messages: queue.Queue[Frame | GatewayError] = queue.Queue()
        self._receipts: queue.Queue[Frame | GatewayError] = queue.Queue()
        self._stomp = stomp.Connection12([(address.hostname, address.port or 61613)], reconnect_attempts_max=1)
        self._stomp.set_listener("client", self)
        self._stomp.connect(wait=True)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._stomp.is_connected():
            self._stomp.disconnect(receipt="bye")

    def send(self, destination: str, order: Order, headers: Headers | None = None) -> None:
        with self._confirmed() as receipt:
            self._stomp.send(destination, json.dumps(order), "application/json", headers, receipt=receipt)

    @contextmanager
    def transaction(self, commit: bool = True) -> Iterator[Headers]:
        """Yields the header that puts a send in the transaction."""
        transaction = self._stomp.begin()
        yield {"transaction": transaction}
        end = self._stomp.commit if commit else self._stomp.abort
        with self._confirmed() as receipt:
            end(transaction, receipt=receipt)

    def subscribe(self, destination: str, headers: Headers | None = None) -> None:
        with self._confirmed() as receipt:
            self._stomp.subscribe(destination, destination, "client-individual", headers, receipt=receipt)

    def unsubscribe(self, destination: str, headers: Headers | None = None) -> None:
        with self._confirmed() as receipt:
            self._stomp.unsubscribe(destination, headers, receipt=receipt)

    def receive(self) -> Message:
        frame = _next(self._messages, "message")
        return Message(json.loads(frame.body), frame.headers)

    def ack(self, message: Message) -> None:
        with self._confirmed() as receipt:
            self._stomp.ack(message.headers["ack"], receipt=receipt)

    def nack(self, message: Message) -> None:
        with self._confirmed() as receipt:
            self._stomp.nack(message.headers["ack"], receipt=receipt)

    def take(self) -> Message:
        """Receives and acknowledges."""
        message = self.receive()
        self.ack(message)
        return message

    @contextmanager
    def _confirmed(self) -> Iterator[str]:
        yield uuid.uuid4().hex
        _next(self._receipts, "receipt")

    # stomp.py calls these on its own thread.

    def on_message(self, frame: Frame) -> None:
        self._messages.put(frame)

    def on_receipt(self, frame: Frame) -> None:
        self._receipts.put(frame)

    def on_error(self, frame: Frame) -> None:
        self._fail(f"the gateway said: {frame.headers.get('message')}")

    def on_disconnected(self) -> None:
        self._fail("the connection was closed")

    def _fail(self, reason: str) -> None:
        self._messages.put(GatewayError(reason))
        self._receipts.put(GatewayError(reason))


def _next(events: queue.Queue[Frame | GatewayError], what: str) -> Frame:
    try:
        event = events.get(timeout=WAIT_SECONDS)
    except queue.Empty:
        raise GatewayError(f"no {what} came within {WAIT_SECONDS} s") from None
    if isinstance(event, GatewayError):
        raise event
    return event
