# What the image runs until another file is mounted at /etc/jmsgate/bridge.yaml.
listeners:
  - url: stomp://0.0.0.0:61613
users:
  - name: jmsgate
    password: ${JMSGATE_PASSWORD}
backends:
  local: {type: embedded, dir: /data}
