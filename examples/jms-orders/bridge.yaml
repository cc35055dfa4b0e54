declare:
  # It collects from the start, also while the application server is down.
  - {topic: /topic/orders.placed, subscription: billing}
destinations:
  # Three quick tries, where the default ten take three minutes.
  - match: /queue/orders.>
    max_deliveries: 3
    redelivery_delay: 10ms
