# bridge.yaml, with the messages in RabbitMQ.
backends:
  rabbit: {type: rabbitmq, url: "${JMSGATE_RABBITMQ}"}  # such as amqp://guest:guest@127.0.0.1:5672/
destinations:
  - match: /queue/orders.>
    redelivery_delay: 10ms
    redelivery_max_delay: 100ms
