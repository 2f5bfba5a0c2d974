# P0 wakes someone, P1 needs someone soon, and P2 can wait for working hours.
groups:
  - name: jishi
    rules:
      # Requests a second over HTTP and gRPC, without probes. A refusal such as "sold out" is a success.
      - record: job_outcome:requests:rate5m
        labels: {outcome: failure}
        expr: |
          sum by (job) (
            rate(jishi_http_request_seconds_count{status=~"5..", route!~"/healthz|/readyz|/metrics"}[5m])
            or rate(jishi_grpc_request_seconds_count{result=~"internal|unavailable"}[5m])
            or rate(jishi_load_refusals_total{what=~"connections|http2_connections"}[5m])
          )
      - record: job_outcome:requests:rate5m
        labels: {outcome: success}
        expr: |
          sum by (job) (
            rate(jishi_http_request_seconds_count{status!~"5..", route!~"/healthz|/readyz|/metrics"}[5m])
            or rate(jishi_grpc_request_seconds_count{result!~"internal|unavailable"}[5m])
          )

      - alert: JishiSuccessLow
        expr: |
          sum by (job) (job_outcome:requests:rate5m{outcome="failure"})
          / sum by (job) (job_outcome:requests:rate5m) > 0.001
        for: 1m
        labels: {severity: P0}
        annotations:
          summary: Fewer than 99.9% of requests succeed
          runbook: docs/runbooks.md#overload

      - alert: JishiDatabaseDown
        expr: jishi_database_up == 0
        for: 30s
        labels: {severity: P0}
        annotations:
          summary: The database does not answer
          runbook: docs/runbooks.md#the-database-is-down

      # A failover is read-only for some seconds.
      - alert: JishiDatabaseReadOnly
        expr: jishi_database_read_only == 1
        for: 1m
        labels: {severity: P0}
        annotations:
          summary: The database refuses writes
          runbook: docs/runbooks.md#the-database-is-read-only

      - alert: JishiInstanceDown
        expr: up{job="jishi"} == 0
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: An instance cannot be scraped
          runbook: docs/runbooks.md#overload

      - alert: JishiRedisDown
        expr: jishi_redis_up == 0
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: Redis is left out, and the database serves alone
          runbook: docs/runbooks.md#redis-is-down

      # An upload takes as long as its sender does.
      - alert: JishiLatencyHigh
        expr: |
          sum by (job, instance) (rate(jishi_http_request_seconds_sum{route!~"/healthz|/readyz|/metrics|/v1/media"}[2m]))
          / sum by (job, instance) (rate(jishi_http_request_seconds_count{route!~"/healthz|/readyz|/metrics|/v1/media"}[2m])) > 0.1
        for: 5m
        labels: {severity: P1}
        annotations:
          summary: Requests take over 100 ms on average
          runbook: docs/runbooks.md#overload

      - alert: JishiMemoryHigh
        expr: jishi_memory_bytes / jishi_memory_limit_bytes > 0.8
        for: 5m
        labels: {severity: P1}
        annotations:
          summary: Over 80% of the memory is used
          runbook: docs/runbooks.md#overload

      - alert: JishiStreamBacklog
        expr: max by (job, name) (jishi_stream_lag_seconds) > 30
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: Writes that were answered 202 have waited over 30 s
          runbook: docs/runbooks.md#a-backlog-grows

      - alert: JishiOutboxBacklog
        # Notifications of orders wait until a flash sale is over.
        expr: >-
          max by (job, reader) (jishi_outbox_lag_seconds{reader!~"commerce_notifications|wechat_messages"}) > 60
          or max by (job, reader) (jishi_outbox_lag_seconds) > 1800
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: Events have waited over a minute inside Jishi
          runbook: docs/runbooks.md#a-backlog-grows

      - alert: JishiSearchBacklog
        expr: max by (job, instance) (jishi_search_lag_seconds) > 600
        labels: {severity: P2}
        annotations:
          summary: The search index has been behind for ten minutes, and searches get 503
          runbook: docs/runbooks.md#a-backlog-grows

      - alert: JishiEventsSetAside
        expr: max by (job, reader) (jishi_outbox_events_set_aside) > 0
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: An event keeps failing inside Jishi
          runbook: docs/runbooks.md#a-backlog-grows

      # The series begins with its first event, which increase() does not see.
      - alert: JishiWebhookEventSetAside
        expr: >-
          increase(jishi_sink_events_set_aside_total[1h]) > 0
          or (jishi_sink_events_set_aside_total unless jishi_sink_events_set_aside_total offset 1h)
        labels: {severity: P2}
        annotations:
          summary: A webhook kept refusing an event, which was set aside
          runbook: docs/runbooks.md#a-broker-or-webhook-is-down

      - alert: JishiClockWrong
        expr: increase(jishi_clock_faults_total[15m]) > 0
        labels: {severity: P2}
        annotations:
          summary: A clock has jumped, or is ahead of the others
          runbook: docs/runbooks.md#the-clock-was-wrong

      - alert: JishiSinkBacklog
        expr: max by (job, sink_id) (jishi_sink_lag_seconds) > 300
        for: 1m
        labels: {severity: P2}
        annotations:
          summary: A webhook or broker is over five minutes behind
          runbook: docs/runbooks.md#a-broker-or-webhook-is-down

      - alert: JishiSlowQueries
        expr: sum by (job) (increase(jishi_database_slow_queries_total[5m])) > 10
        labels: {severity: P2}
        annotations:
          summary: More than 10 slow queries in five minutes
          runbook: docs/runbooks.md#overload

      - alert: JishiDependencySlow
        expr: histogram_quantile(0.99, sum by (job, dependency, le) (rate(jishi_dependency_seconds_bucket{dependency!~"wechat.*"}[5m]))) > 0.2
        for: 5m
        labels: {severity: P2}
        annotations:
          summary: A dependency's p99 is over 200 ms
          runbook: docs/runbooks.md#overload

      - alert: JishiWechatRefundFailed
        expr: max by (job) (jishi_wechat_refunds_failed) > 0
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: A refund has failed at WeChat Pay
          runbook: docs/wechat.md#a-refund-fails

      - alert: JishiWechatTradesStuck
        expr: max by (job, step) (jishi_wechat_trades_stuck) > 0
        for: 15m
        labels: {severity: P1}
        annotations:
          summary: A step of a trade at WeChat Pay keeps failing
          runbook: docs/wechat.md#wechat-keeps-failing

      - alert: JishiWechatContentWaiting
        expr: max by (job) (jishi_wechat_content_wait_seconds) > 2700
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: Content has waited over 45 minutes for WeChat's check
          runbook: docs/wechat-content.md#content-waits-too-long

      - alert: JishiWechatCallsFailing
        expr: >-
          sum by (job, call) (rate(jishi_wechat_calls_total{result!~"ok|unverified"}[5m]))
          / sum by (job, call) (rate(jishi_wechat_calls_total{result!="unverified"}[5m])) > 0.2
        for: 10m
        labels: {severity: P1}
        annotations:
          summary: Over a fifth of one kind of call to or from WeChat fails
          runbook: docs/wechat.md#wechat-keeps-failing

      - alert: JishiSmsFailing
        expr: sum by (job) (increase(jishi_dependency_seconds_count{dependency="sms", result="error"}[10m])) > 2
        labels: {severity: P1}
        annotations:
          summary: Sign-in codes cannot be sent. The log has the provider's reason
          runbook: docs/sign-in.md

      - alert: JishiWechatMessagesFailing
        expr: >-
          sum by (job) (increase(jishi_wechat_messages_total{result=~"refused|unknown"}[15m])) > 5
          or max by (job) (jishi_wechat_messages_wait_seconds) > 1800
        labels: {severity: P2}
        annotations:
          summary: WeChat's subscribe messages fail or wait
          runbook: docs/wechat-messages.md#messages-fail

      - alert: JishiEntriesSetAside
        expr: increase(jishi_stream_entries_set_aside_total[1h]) > 0
        labels: {severity: P1}
        annotations:
          summary: A write that was answered 202 could not be settled
          runbook: docs/runbooks.md#a-backlog-grows

      # The series begins with its first difference, which increase() does not see.
      - alert: JishiDrift
        expr: |
          increase(jishi_reconcile_drifts_total[6h]) > 0
          or (jishi_reconcile_drifts_total unless last_over_time(jishi_reconcile_drifts_total[1h] offset 6h))
        labels: {severity: P1}
        annotations:
          summary: The nightly reconciliation found a difference
          runbook: docs/runbooks.md#the-books-differ
