# The service gateway-both of docker-compose.yml: queues in RabbitMQ, topics in Kafka.
listeners:
  - url: stomp://0.0.0.0:61613
  - url: ws://0.0.0.0:61614
  - url: amqp://0.0.0.0:5673
  - {url: "http://0.0.0.0:8161", hosts: [gateway-both]}
allow_anonymous: true  # a test rig, whose ports reach only the loopback of the host
# The prefix keeps it apart from the other gateways on these brokers.
backends:
  rabbit: {type: rabbitmq, url: "${JMSGATE_RABBITMQ}", prefix: jmsgate-both.}
  kafka: {type: kafka, brokers: "${JMSGATE_KAFKA}", prefix: jmsgate-both.}
default_backend: rabbit
destinations:
  - {match: /topic/>, backend: kafka}
