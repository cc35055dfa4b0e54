users:
  - {name: shop, password: "${SHOP_PASSWORD}"}
backends:
  rabbit: {type: rabbitmq, url: "${JMSGATE_RABBITMQ}", prefix: jmsgate-mixed.}
  kafka: {type: kafka, brokers: "${JMSGATE_KAFKA}", prefix: jmsgate-mixed.}
default_backend: rabbit
destinations:
  - {match: /topic/audit.>, backend: kafka}
bridges:
  # Programs write an event to this queue in the same transaction as their work.
  # So they go on while Kafka is down, and the events wait in RabbitMQ.
  - name: audit
    from: /queue/orders.audit
    to: /topic/audit.orders
    set: {origin: shop}
