# Sample alert rules. They expect a scrape job named jmsgate. In a fleet each gateway
# reports a queue's depth, so these take the max; each counts its own traffic, so they take the sum.
groups:
  - name: jmsgate
    rules:
      - alert: JmsgateDown
        expr: up{job="jmsgate"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: JmsgateBackendDown
        expr: jmsgate_backend_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach backend {{ $labels.backend }}"
          description: jmsgate check names the cause.

      - alert: JmsgateWritesFail
        expr: rate(jmsgate_backend_failed_batches_total[2m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Backend {{ $labels.backend }} fails writes from {{ $labels.instance }}"

      - alert: JmsgateBacklog
        expr: max by (destination, subscription, client_id) (jmsgate_destination_backlog_alert) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.destination }} {{ $labels.subscription }} has reached its alert_backlog"

      - alert: JmsgateOldMessage
        expr: >
          max by (destination, subscription, client_id)
          (jmsgate_destination_oldest_age_seconds{destination!~"/queue/DLQ\\..*"}) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A message has waited {{ $value | humanizeDuration }} in {{ $labels.destination }} {{ $labels.subscription }}"
          description: jmsgate explain says why it is not consumed.

      - alert: JmsgateDeadLetters
        expr: sum by (backend) (increase(jmsgate_backend_dead_lettered_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Backend {{ $labels.backend }} has new dead letters"
          description: jmsgate browse shows them, and jmsgate redrive moves them back.

      - alert: JmsgateRedeliveries
        expr: >
          sum by (backend) (rate(jmsgate_backend_redelivered_total[5m]))
          / sum by (backend) (rate(jmsgate_backend_delivered_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the deliveries from {{ $labels.backend }} are repeats"

      - alert: JmsgateSlowConfirms
        expr: histogram_quantile(0.99, rate(jmsgate_confirm_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Backend {{ $labels.backend }} takes {{ $value | humanizeDuration }} to confirm"

      - alert: JmsgateBridgeStopped
        expr: max by (bridge) (jmsgate_bridge_state{state="running"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Bridge {{ $labels.bridge }} does not run"

      - alert: JmsgateMemberOutOfReach
        expr: jmsgate_fleet_member_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not hear from {{ $labels.member }}"
