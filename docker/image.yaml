# What the image runs until another file is mounted at /etc/jmsgate/bridge.yaml.
listeners:
  - url: stomp://0.0.0.0:61613
  - url: ws://0.0.0.0:61614
  - url: amqp://0.0.0.0:5673
  - url: http://0.0.0.0:8161
users:
  - name: jmsgate
    password: ${JMSGATE_PASSWORD}
    admin: true
backends:
  local: {type: embedded, dir: /data}
