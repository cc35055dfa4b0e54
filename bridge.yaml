# jmsgate's config. Every key is optional; docs/configuration.md has them all.
# `jmsgate check` says what is wrong with this file, and what it means. SIGHUP reloads it.

listeners:
  - url: stomp://127.0.0.1:61613
    # dialect: classic          # or artemis or rabbitmq, for programs written for that broker
  - url: ws://127.0.0.1:61614   # STOMP over WebSocket, on any path
    # origins: ["http://localhost:5173"]   # the web pages that may connect
  - url: amqp://127.0.0.1:5673  # AMQP 1.0, as for Qpid JMS
  - url: http://127.0.0.1:8161  # the console, /api, /metrics, /healthz and /readyz
  # - url: stomp+tls://127.0.0.1:61612     # also wss://, amqps:// and https://
  #   tls: {cert: server.pem, key: server.key}

backends:
  local:
    type: embedded
    dir: ./data
  # rabbit: {type: rabbitmq, url: "amqp://guest:guest@127.0.0.1:5672/"}
  # events: {type: kafka, brokers: ["127.0.0.1:9092"]}
# default_backend: local      # needed with several; a rule's backend: chooses another

# With no users any login is accepted, and the gateway listens only on loopback.
# users:
#   - {name: shop, password: "${SHOP_PASSWORD}", send: [/queue/orders.>], receive: [/topic/prices.>]}
#   - {name: ops, password: "${OPS_PASSWORD}", admin: true}

# Destinations are made on first use. Declare a durable subscription to have it
# collect messages before its first consumer comes.
# declare:
#   - {topic: /topic/prices.>, subscription: billing, selector: "region = 'EU'"}

# The first match wins. * is one word of a name, and > is the rest.
destinations:
  - match: /queue/orders.>
    max_deliveries: 10        # then the message goes to /queue/DLQ.<name>
    redelivery_delay: 1s      # the first retry is at once; the second waits this long,
    redelivery_backoff: 2     # and each later one this much longer,
    redelivery_max_delay: 1m  # up to this
    # alert_backlog: 50000    # warn in the log, the metrics and the console from this depth

# A bridge moves messages between destinations, backends or brokers.
# bridges:
#   - {name: audit, from: /topic/orders.done, to: /queue/audit, selector: "amount > 100"}
#   - {name: legacy, from: {url: "amqp://user:${OLD_PASSWORD}@old:5672", destination: /queue/out}, to: /queue/in}

limits:
  max_message_size: 64MiB
  memory: 256MiB
