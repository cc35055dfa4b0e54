# Short retries, so that the poison order's ten tries take under a second
# instead of three minutes.
destinations:
  - match: /queue/orders.>
    redelivery_delay: 10ms
    redelivery_max_delay: 100ms
