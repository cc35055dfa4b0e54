"""The cases for python-qpid-proton, by its blocking API and by its handlers."""

import os
import sys
import uuid

from proton import ConnectionException, Delivery, Message, SSLDomain, Timeout, float32, int32, short, timestamp
from proton.handlers import MessagingHandler, TransactionalClientHandler
from proton.reactor import Container, DurableSubscription, Selector
from proton.utils import BlockingConnection, LinkDetached, SyncRequestResponse

URL = os.environ["GATEWAY_URL"]
NAME = os.environ["NAME"]
QUEUE, TOPIC, CUE = NAME, f"topic://{NAME}", f"{NAME}.cue"


def connect(**settings):
    if URL.startswith("amqps:"):
        settings["ssl_domain"] = tls = SSLDomain(SSLDomain.MODE_CLIENT)
        tls.set_trusted_ca_db(os.environ["CA_FILE"])
        tls.set_peer_authentication(SSLDomain.VERIFY_PEER)
    return BlockingConnection(URL, **settings)


def expect(receiver, body):
    message = receiver.receive()
    assert message.body == body, f"wanted {body!r}, got {message}"
    return message


def take(receiver, body):
    message = expect(receiver, body)
    receiver.accept()
    return message


def expect_failure(kind, words, action):
    try:
        action()
    except kind as error:
        assert words in str(error), f"wanted an error with {words!r}, got {error}"
    else:
        raise AssertionError(f"wanted an error with {words!r}")


def send_and_receive(**settings):
    connection = connect(**settings)
    sender, receiver = connection.create_sender(QUEUE), connection.create_receiver(QUEUE)
    for body in b"\0\xff" * 200_000, {"sizes": [1, 2.5, None]}, "naïve ☃":
        sender.send(Message(body=body))
        take(receiver, body)
    receiver.close()
    sender.send(Message(body="naïve ☃", properties={"note": "a:b"}))
    connection.close()


def backlog():
    connection = connect()
    receiver = connection.create_receiver(QUEUE, credit=100)
    for n in range(1, 501):
        take(receiver, str(n) * n)
    connection.close()


def login():
    def settings(password):
        return dict(user="shop", password=password, allowed_mechs="PLAIN", allow_insecure_mechs=True)

    expect_failure(ConnectionException, "unauthorized-access", lambda: connect(**settings("wrong")))
    send_and_receive(**settings("secret"))


def outcomes():
    connection = connect()
    sender, receiver = connection.create_sender(QUEUE), connection.create_receiver(QUEUE)
    sender.send(Message(body="awkward"))
    expect(receiver, "awkward")
    receiver.release(delivered=False)
    released = expect(receiver, "awkward")
    assert released.delivery_count == 0, released
    receiver.fetcher.unsettled[0].local.failed = True
    receiver.settle(Delivery.MODIFIED)
    failed = expect(receiver, "awkward")
    assert failed.delivery_count == 1, failed
    receiver.reject()
    take(connection.create_receiver(f"DLQ.{QUEUE}"), "awkward")
    connection.close()


def typed_properties():
    properties = {
        "flag": True, "short": short(-2), "int": int32(3), "long": 2**62, "float": float32(1.5), "double": 0.1,
        "text": "12", "nothing": None, "time": timestamp(1_700_000_000_000), "uuid": uuid.uuid4(),
    }
    fields = {"id": uuid.uuid4(), "correlation_id": 7, "subject": "order", "priority": 7, "durable": True, "group_id": "g"}
    connection = connect()
    connection.create_sender(QUEUE).send(Message(body="typed", properties=properties, **fields))
    message = take(connection.create_receiver(QUEUE), "typed")
    for name, value in properties.items():
        got = message.properties[name]
        assert (type(got), got) == (type(value), value), f"{name} was {value!r}, and is {got!r}"
    for name, value in fields.items():
        assert getattr(message, name) == value, f"{name} was {value!r} in {message}"
    connection.close()


def selector():
    connection = connect()
    sender = connection.create_sender(QUEUE)
    for body, amount in ("small", 3), ("text", "12"), ("large", 12):
        sender.send(Message(body=body, properties={"amount": amount}))
    take(connection.create_receiver(QUEUE, options=Selector("amount > 5")), "large")
    expect_failure(LinkDetached, "invalid-field", lambda: connection.create_receiver(QUEUE, name="bad", options=Selector("amount >")))
    connection.close()


def durable():
    def connect_as_owner():
        container = Container()
        container.container_id = NAME
        return connect(container=container)

    def subscribe(connection):
        return connection.create_receiver(TOPIC, name="prices", options=DurableSubscription())

    connection = connect_as_owner()
    subscribe(connection)
    connection.close()

    connection = connect_as_owner()
    sender = connection.create_sender(TOPIC)
    sender.send(Message(body="kept"))
    receiver = subscribe(connection)
    take(receiver, "kept")
    receiver.close()
    sender.send(Message(body="not kept"))
    connection.close()

    connection = connect_as_owner()
    receiver = subscribe(connection)
    connection.create_sender(TOPIC).send(Message(body="new"))
    take(receiver, "new")
    connection.close()


def request():
    connection = connect()
    reply = SyncRequestResponse(connection, CUE).call(Message(body="ping"))
    assert reply.body == "pong", reply
    connection.close()


def heart_beats():
    connection = connect(heartbeat=4)
    expect_failure(Timeout, "timed out", lambda: connection.wait(lambda: False, timeout=7))
    connection.create_sender(QUEUE).send(Message(body="alive"))
    connection.close()


class Resumer(MessagingHandler):
    """Leaves it to its container to reconnect, and to attach the links again."""

    def on_start(self, event):
        event.container.container_id = NAME
        connection = event.container.connect(URL)
        self.sender = event.container.create_sender(connection, None)
        self.receiver = event.container.create_receiver(connection, TOPIC, name="prices", options=DurableSubscription())
        self.cued = False

    def on_link_opened(self, event):
        if event.link == self.receiver and not self.cued:
            self.cued = True
            self.sender.send(Message(address=CUE, body="ready")).settle()

    def on_message(self, event):
        assert event.message.body == "missed", event.message
        self.sender.send(Message(address=QUEUE, body="resumed"))

    def on_accepted(self, event):
        event.connection.close()


def reconnect():
    Container(Resumer()).run()


class Transactor(TransactionalClientHandler):
    """Does each step in a transaction of its own."""

    def __init__(self):
        super().__init__()
        self.steps = [("send", "aborted", "abort"), ("send", "committed", "commit"),
                      ("take", "committed", "abort"), ("take", "committed", "commit")]
        self.arrived, self.work = [], None

    def on_start(self, event):
        self.container, self.connection = event.container, event.container.connect(URL)
        self.sender = self.container.create_sender(self.connection, QUEUE)
        self.container.create_receiver(self.connection, QUEUE)
        self.next_step()

    def next_step(self, event=None):
        if self.steps:
            self.container.declare_transaction(self.connection, handler=self)
        else:
            self.connection.close()

    on_transaction_committed = on_transaction_aborted = next_step

    def on_transaction_declared(self, event):
        self.work = event.transaction
        self.try_step()

    def on_message(self, event):
        self.arrived.append((event.message, event.delivery))
        self.try_step()

    def try_step(self):
        if not self.work or (self.steps[0][0] == "take" and not self.arrived):
            return
        action, body, ending = self.steps.pop(0)
        if action == "send":
            self.work.send(self.sender, Message(body=body))
        else:
            message, delivery = self.arrived.pop(0)
            assert message.body == body, f"wanted {body!r}, got {message}"
            self.work.accept(delivery)
        getattr(self.work, ending)()
        self.work = None


def transaction():
    transactor = Transactor()
    Container(transactor).run()
    assert not transactor.steps, f"it did not get to {transactor.steps}"


globals()[sys.argv[1]]()
