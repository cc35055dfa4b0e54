# The service gateway-rabbitmq of docker-compose.yml.
listeners:
  - url: stomp://0.0.0.0:61613
  - url: ws://0.0.0.0:61614
  - url: amqp://0.0.0.0:5673
  - {url: "http://0.0.0.0:8161", hosts: [gateway-rabbitmq]}
allow_anonymous: true  # a test rig, whose ports reach only the loopback of the host
backends:
  rabbit: {type: rabbitmq, url: "${JMSGATE_RABBITMQ}"}
