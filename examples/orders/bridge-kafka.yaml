# bridge.yaml, with the messages in Kafka.
backends:
  events: {type: kafka, brokers: "${JMSGATE_KAFKA}"}  # such as 127.0.0.1:9092
destinations:
  - match: /queue/orders.>
    redelivery_delay: 10ms
    redelivery_max_delay: 100ms
