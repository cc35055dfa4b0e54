# A rig to test your own programs against; docs/docker.md describes it.
#
#   docker compose up --wait                       embedded, on stomp://127.0.0.1:61613; console on http://127.0.0.1:8161
#   docker compose --profile kafka up --wait       and on Kafka, on port 61701
#   docker compose --profile rabbitmq up --wait    and on RabbitMQ, on port 61702
#   docker compose --profile both up --wait        and on both at once, on port 61703
#   docker compose --profile mixed run --rm --build mixed    examples/mixed
#   docker compose run --rm --build integration              the integration suite
#
# It has no real passwords, so each port is published on the host's loopback only.
name: jmsgate

x-gateway: &gateway
  build: {context: ., target: gateway}
  environment: &environment
    SHOP_PASSWORD: example
    JMSGATE_KAFKA: kafka:19092
    JMSGATE_RABBITMQ: amqp://jmsgate:jmsgate@rabbitmq:5672/
  cap_drop: [ALL]
  # Longer than a gateway waits for a broker that has gone.
  stop_grace_period: 45s

services:
  gateway:
    <<: *gateway
    ports: ["127.0.0.1:61613:61613", "127.0.0.1:61614:61614", "127.0.0.1:5673:5673", "127.0.0.1:8161:8161"]
    volumes:
      - ./docker/embedded.yaml:/etc/jmsgate/bridge.yaml:ro
      - embedded:/data

  gateway-kafka:
    <<: *gateway
    profiles: [kafka]
    ports: ["127.0.0.1:61701:61613", "127.0.0.1:61711:61614", "127.0.0.1:61721:5673", "127.0.0.1:61731:8161"]
    volumes: ["./docker/kafka.yaml:/etc/jmsgate/bridge.yaml:ro"]
    depends_on:
      kafka: {condition: service_healthy}

  gateway-rabbitmq:
    <<: *gateway
    profiles: [rabbitmq]
    ports: ["127.0.0.1:61702:61613", "127.0.0.1:61712:61614", "127.0.0.1:61722:5673", "127.0.0.1:61732:8161"]
    volumes: ["./docker/rabbitmq.yaml:/etc/jmsgate/bridge.yaml:ro"]
    depends_on:
      rabbitmq: {condition: service_healthy}

  gateway-both:
    <<: *gateway
    profiles: [both]
    ports: ["127.0.0.1:61703:61613", "127.0.0.1:61713:61614", "127.0.0.1:61723:5673", "127.0.0.1:61733:8161"]
    volumes: ["./docker/both.yaml:/etc/jmsgate/bridge.yaml:ro"]
    depends_on:
      kafka: {condition: service_healthy}
      rabbitmq: {condition: service_healthy}

  gateway-mixed:
    <<: *gateway
    profiles: [mixed]
    command: [serve, --listen, "stomp://0.0.0.0:61613", --listen, "amqp://0.0.0.0:5673", --listen, "http://127.0.0.1:8161"]
    volumes: ["./examples/mixed/bridge.yaml:/etc/jmsgate/bridge.yaml:ro"]
    depends_on:
      kafka: {condition: service_healthy}
      rabbitmq: {condition: service_healthy}

  mixed:
    build: examples/mixed
    profiles: [mixed]
    environment:
      <<: *environment
      JMSGATE_URL: stomp://gateway-mixed:61613
      JMSGATE_AMQP_URL: amqp://gateway-mixed:5673
    depends_on:
      gateway-mixed: {condition: service_healthy}

  kafka:
    image: apache/kafka:4.1.1
    profiles: [kafka, both, mixed]
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:19093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      # Kafka sends a client on to the address it advertises, so the host and the
      # containers each need a listener of their own.
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:19092,CONTROLLER://127.0.0.1:19093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,CONTAINERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 10s
      timeout: 20s
      start_period: 60s

  rabbitmq:
    image: rabbitmq:4.2.5-management
    profiles: [rabbitmq, both, mixed]
    hostname: rabbitmq  # it files its data under this name
    ports: ["127.0.0.1:5672:5672", "127.0.0.1:15672:15672"]
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    environment:
      RABBITMQ_DEFAULT_USER: jmsgate
      RABBITMQ_DEFAULT_PASS: jmsgate
    healthcheck:
      # Not rabbitmq-diagnostics: as root, it can leave an Erlang cookie that the server cannot read.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/5672"]
      interval: 5s
      start_period: 60s

  integration:
    build: {context: ., target: integration}
    profiles: [integration]
    init: true
    volumes: ["integration-cache:/src/.cache"]

volumes:
  embedded:
  kafka:
  rabbitmq:
  integration-cache:
