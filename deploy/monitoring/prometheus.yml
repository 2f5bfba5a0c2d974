# Scrapes Jishi. The token is a service key with the scope metrics:read.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]

scrape_configs:
  # The alert for an instance that is down goes by this name.
  - job_name: jishi
    authorization:
      credentials_file: /etc/prometheus/jishi-token
    static_configs:
      - targets: ["127.0.0.1:8080"]
