# P0 and P1 go out at once. Minor alerts are gathered for five minutes, and go out as one message.
route:
  receiver: chat
  group_by: [job, severity]
  group_wait: 5m
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: [severity="P0"]
      receiver: on-call
      group_by: [job, alertname]
      group_wait: 0s
      group_interval: 1m
      repeat_interval: 15m
    - matchers: [severity="P1"]
      receiver: on-call
      group_by: [job, alertname]
      group_wait: 30s
      repeat_interval: 2h

inhibit_rules:
  # These follow from it.
  - source_matchers: [alertname="JishiDatabaseDown"]
    target_matchers: [alertname=~"Jishi(.*Backlog|LatencyHigh|SlowQueries|DependencySlow)"]
    equal: [job]

# Point these at your own bridge to a pager, DingTalk, Feishu or WeCom.
receivers:
  - name: on-call
    webhook_configs:
      - url: http://127.0.0.1:8060/on-call
  - name: chat
    webhook_configs:
      - url: http://127.0.0.1:8060/chat
