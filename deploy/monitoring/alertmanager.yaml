# An Alertmanager configuration that makes one notification for one cause. Put your own receiver in the place of
# `on-call`, or copy the two inner routes into the configuration that you have. See docs/alerting.md.
route:
  receiver: on-call
  group_by: [cluster, alertname]
  routes:
    # One group for each root cause, however many bundles it has Broken. Routes by `namespace` or by a copied label,
    # such as `label_team`, go beneath this one; each team then hears of its own bundles.
    - matchers: [alertname="BundleIncident"]
      group_by: [cluster, root_cause]
      # Longer than a scrape and an evaluation, so that bundles which broke together arrive together.
      group_wait: 45s
      group_interval: 5m
      repeat_interval: 4h
    # BundleIncident fires for every BundleBroken, and speaks for it.
    - matchers: [alertname="BundleBroken"]
      receiver: nobody
receivers:
  - name: on-call
    webhook_configs:
      - url: http://127.0.0.1:5001/
        send_resolved: true
  - name: nobody
