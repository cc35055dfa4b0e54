"""The cases for stomp.py, which speaks STOMP 1.1 and here has the habits of ActiveMQ Classic."""

import os
import queue
import sys
import time
from urllib.parse import urlsplit

import stomp

URL = urlsplit(os.environ["GATEWAY_URL"])
NAME = os.environ["NAME"]
QUEUE, TOPIC, CUE = f"/queue/{NAME}", f"/topic/{NAME}", f"/queue/{NAME}.cue"
CLIENT_ID = {"client-id": NAME}
DURABLE = {"activemq.subscriptionName": "prices"}


class Inbox(stomp.ConnectionListener):
    """Turns callbacks into events that the main thread waits for."""

    def __init__(self):
        self.events = queue.Queue()

    def on_message(self, frame):
        self.events.put(frame)

    on_error = on_message

    def on_disconnected(self):
        self.events.put(None)

    def expect(self, body):
        frame = self.events.get()
        assert frame, f"lost the connection while waiting for {body!r}"
        assert frame.cmd == "MESSAGE" and frame.body == body, f"wanted {body!r}, got {frame}"
        return frame

    def expect_end(self):
        frame = self.events.get()
        assert frame is None, f"wanted the connection to end, got {frame}"


def connect(headers=None, **settings):
    hosts = [(URL.hostname, URL.port)]
    kind = stomp.WSConnection if URL.scheme in ("ws", "wss") else stomp.Connection
    connection, inbox = kind(hosts, **settings), Inbox()
    if URL.scheme in ("stomp+tls", "wss"):
        connection.set_ssl(hosts, ca_certs=os.environ["CA_FILE"])
    connection.set_listener("inbox", inbox)
    connection.connect(wait=True, headers=headers)
    return connection, inbox


def ack(connection, frame, **options):
    if connection.version == "1.2":
        connection.ack(frame.headers["ack"], **options)
    else:
        connection.ack(frame.headers["message-id"], frame.headers["subscription"], **options)


def close(connection, inbox):
    connection.disconnect()
    inbox.expect_end()


def send_and_receive():
    connection, inbox = connect(auto_decode=False)
    connection.send(QUEUE, b"\0\xff\0")
    connection.send(QUEUE, "naïve ☃", note="a:b")
    connection.subscribe(QUEUE, id=1, ack="client")
    ack(connection, inbox.expect(b"\0\xff\0"))
    text = inbox.expect("naïve ☃".encode())
    assert text.headers["note"] == "a:b", text
    close(connection, inbox)


def backlog():
    connection, inbox = connect()
    connection.subscribe(QUEUE, id=1, ack="client-individual")
    for n in range(1, 501):
        ack(connection, inbox.expect(str(n) * n))
    close(connection, inbox)


def durable():
    connection, inbox = connect(CLIENT_ID)
    connection.subscribe(TOPIC, id=1, ack="client", headers=DURABLE)
    close(connection, inbox)

    connection, inbox = connect(CLIENT_ID)
    connection.send(TOPIC, "kept")
    connection.subscribe(TOPIC, id=1, ack="client", headers=DURABLE)
    ack(connection, inbox.expect("kept"))
    connection.unsubscribe(id=1, headers=DURABLE)
    connection.send(TOPIC, "not kept")
    connection.subscribe(TOPIC, id=2, headers=DURABLE)
    connection.send(TOPIC, "new")
    inbox.expect("new")
    close(connection, inbox)


def reconnect():
    connection, inbox = connect(CLIENT_ID, reconnect_attempts_max=-1)
    connection.subscribe(TOPIC, id=1, ack="client", headers=DURABLE)
    connection.send(CUE, "ready")
    inbox.expect_end()
    connection.connect(wait=True, headers=CLIENT_ID)
    connection.subscribe(TOPIC, id=1, ack="client", headers=DURABLE)
    ack(connection, inbox.expect("missed"))
    connection.send(QUEUE, "resumed")
    close(connection, inbox)


def heart_beats():
    connection, inbox = connect(heartbeats=(2000, 2000))
    time.sleep(7)
    connection.send(QUEUE, "alive")
    close(connection, inbox)


def transaction():
    connection, inbox = connect()
    connection.subscribe(QUEUE, id=1, ack="client")
    for body, end in ("aborted", connection.abort), ("committed", connection.commit):
        work = connection.begin()
        connection.send(QUEUE, body, transaction=work)
        end(work)
    work = connection.begin()
    ack(connection, inbox.expect("committed"), transaction=work)
    connection.commit(work)
    close(connection, inbox)


def nack():
    connection, inbox = connect()
    connection.subscribe(QUEUE, id=1, ack="client-individual")
    connection.send(QUEUE, "again")
    connection.nack(inbox.expect("again").headers["message-id"], 1)
    second = inbox.expect("again")
    assert second.headers["redelivered"] == "true", second
    ack(connection, second)
    close(connection, inbox)


def request():
    connection, inbox = connect()
    connection.subscribe("/temp-queue/replies", id=1)
    connection.send(CUE, "ping", headers={"reply-to": "/temp-queue/replies", "correlation-id": "42"})
    reply = inbox.expect("pong")
    assert reply.headers["correlation-id"] == "42", reply
    close(connection, inbox)


globals()[sys.argv[1]]()
