# The alert rules, as a plain Prometheus rules file. Each has a runbook in docs/alerting.md.
# Every rule keeps the label `cluster`, if the series have one.
# prometheus-rule.yaml is generated from this file: npm run generate
groups:
  - name: bundle-health
    rules:
      # Only the leader exports a bundle's series, so they vanish at a change of leader and return on another
      # pod. This keeps each bundle's newest state, with the time it was scraped as the value, for up to 15
      # minutes while no leader reports. A leader that is past its first minute has listed every bundle, so a
      # bundle that it does not report has been deleted. Under shards it may instead be another shard's: its state is
      # then kept for two minutes, by when it has either appeared there or is reported as unhandled.
      - record: bundle:bundle_health_condition:last_seen
        expr: |
          topk by (cluster, name, type) (1,
            max by (cluster, name, type, status, reason) (timestamp(bundle_health_condition{type=~"Installed|Healthy"}))
            or (
              bundle:bundle_health_condition:last_seen > time() - 15 * 60
              unless on (cluster) (
                bundle_health_leader == 1
                unless on (cluster, job, instance) process_start_time_seconds > time() - 60
              )
            )
            or (bundle:bundle_health_condition:last_seen > time() - 120 and on (cluster) bundle_health_shard_info)
            or (bundle:bundle_health_condition:last_seen and on (cluster, name) present_over_time(bundle_health_unhandled[2m]))
          )

      # The next three rules have one series for a bundle, from the first alternative that has one.

      # The labels that alerts are routed by. An alert whose labels change is a new alert, so they stand still while
      # the bundle is Broken. They also outlast a change of leader.
      - record: bundle:bundle_health_info:last_seen
        expr: |
          (
            (bundle:bundle_health_info:last_seen and on (cluster, name) ALERTS{alertname="BundleBroken"})
            or on (cluster, name) topk by (cluster, name) (1,
              group without (job, instance, pod, container, endpoint, service, node) (bundle_health_info)
            )
            or on (cluster, name) bundle:bundle_health_info:last_seen
            or on (cluster, name) group by (cluster, name) (bundle:bundle_health_condition:last_seen)
          )
          and on (cluster, name) bundle:bundle_health_condition:last_seen

      - record: bundle:bundle_health_silenced:last_seen
        expr: |
          (
            max by (cluster, name) (bundle_health_silenced)
            or (bundle:bundle_health_silenced:last_seen unless on (cluster, name) bundle_health_condition)
          )
          and on (cluster, name) bundle:bundle_health_condition:last_seen

      # The root cause of a Broken bundle as one label. It stands still once BundleIncident has fired with it.
      - record: bundle:bundle_health_root_cause:last_seen
        expr: |
          (
            (bundle:bundle_health_root_cause:last_seen and on (cluster, name) ALERTS{alertname="BundleIncident"})
            or on (cluster, name) topk by (cluster, name) (1,
              group by (cluster, name, reason, root_cause) (
                label_join(bundle_health_root_cause, "root_cause", "/", "reason", "kind", "namespace", "object")
              )
            )
            or on (cluster, name) bundle:bundle_health_root_cause:last_seen
          )
          and on (cluster, name) bundle:bundle_health_condition:last_seen{reason="InstallationBroken"}

      # The bundles that may raise an alert.
      - record: bundle:bundle_health_info:unsilenced
        expr: bundle:bundle_health_info:last_seen unless on (cluster, name) bundle:bundle_health_silenced:last_seen == 1

      # The cause is no label of this alert, so that a change of cause does not restart the wait.
      # InstallationBroken, unlike Healthy=False, stays while a Broken bundle's verdict is Unknown.
      - alert: BundleBroken
        expr: |
          bundle:bundle_health_info:unsilenced
          and on (cluster, name) bundle:bundle_health_condition:last_seen{type="Installed", reason="InstallationBroken"}
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: >-
            Bundle {{ $labels.name }} is Broken
            {{- with printf "bundle_health_root_cause_info{cluster=%q, name=%q}" $labels.cluster $labels.name | query }}: {{ . | first | label "summary" }}{{ end }}.
          description: >-
            {{ range $i, $finding := printf "bundle_health_finding{cluster=%q, name=%q, verdict='Broken'}" $labels.cluster $labels.name | query | sortByLabel "object" -}}
            {{ if lt $i 3 }}{{ with $finding.Labels }}{{ .kind }} {{ with .namespace }}{{ . }}/{{ end }}{{ .object }} is Broken. {{ end }}{{ end }}{{ end -}}
            {{ with printf "bundle_health_root_cause{cluster=%q, name=%q}" $labels.cluster $labels.name | query -}}
            {{ with (first .).Labels }}The root cause is {{ .reason }}, at {{ .kind }} {{ .object }}. {{ end }}{{ end -}}
            For the cause, run: kubectl bd explain {{ $labels.name }}
          runbook: docs/alerting.md#bundlebroken
          runbook_url: docs/alerting.md#bundlebroken

      # BundleBroken again, with its root cause as labels, for Alertmanager to group by: see alertmanager.yaml.
      # It is not critical, so that routes by severity do not page twice. The offset gives the cause time to be
      # found and scraped, even if the wait above is shortened.
      - alert: BundleIncident
        expr: |
          (
            bundle:bundle_health_info:unsilenced
            * on (cluster, name) group_left (reason, root_cause) bundle:bundle_health_root_cause:last_seen
            or on (cluster, name) bundle:bundle_health_info:unsilenced
          )
          and on (cluster, name) ALERTS{alertname="BundleBroken", alertstate="firing"}
          and on (cluster, name) bundle:bundle_health_condition:last_seen{reason="InstallationBroken"} offset 30s
        labels:
          severity: info
        annotations:
          summary: >-
            {{ with printf "bundle_health_root_cause_info{cluster=%q, name=%q}" $labels.cluster $labels.name | query }}{{ . | first | label "summary" }}
            {{- else }}{{ or $labels.root_cause "The cause is not known" }}{{ end }}
          description: 'Bundle {{ $labels.name }} is Broken. For the cause, run: kubectl bd explain {{ $labels.name }}'
          runbook: docs/alerting.md#bundleincident
          runbook_url: docs/alerting.md#bundleincident

      - alert: BundleInstallFailed
        expr: |
          bundle:bundle_health_info:unsilenced
          * on (cluster, name) group_left (reason)
          group by (cluster, name, reason) (bundle:bundle_health_condition:last_seen{type="Installed", reason=~"InstallFailed|UpgradeFailed"})
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Bundle {{ $labels.name }} has reported {{ $labels.reason }} for 10 minutes.
          description: 'For the cause, run: kubectl bd explain {{ $labels.name }}'
          runbook: docs/alerting.md#bundleinstallfailed
          runbook_url: docs/alerting.md#bundleinstallfailed

      - alert: BundleImpaired
        expr: |
          bundle:bundle_health_info:unsilenced
          and on (cluster, name) bundle:bundle_health_condition:last_seen{type="Healthy", reason="Impaired"}
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: >-
            Bundle {{ $labels.name }} has been Impaired for an hour
            {{- with printf "bundle_health_root_cause_info{cluster=%q, name=%q}" $labels.cluster $labels.name | query }}: {{ . | first | label "summary" }}{{ end }}.
          description: 'For the cause, run: kubectl bd explain {{ $labels.name }}'
          runbook: docs/alerting.md#bundleimpaired
          runbook_url: docs/alerting.md#bundleimpaired

      - alert: BundleHealthUnknown
        expr: |
          bundle:bundle_health_info:unsilenced
          and on (cluster, name) bundle:bundle_health_condition:last_seen{type="Healthy", reason=~"InvalidProbe|ProbeError|ObjectLookupFailure|AllIgnored"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The health of bundle {{ $labels.name }} has been Unknown for 15 minutes.
          description: 'For the cause, run: kubectl bd explain {{ $labels.name }}'
          runbook: docs/alerting.md#bundlehealthunknown
          runbook_url: docs/alerting.md#bundlehealthunknown

      # Changes less resets counts the scrapes that saw the counter rise. increase() extrapolates at the ends of
      # a series, so a change of leader could move it across the threshold.
      - alert: BundleFlapping
        expr: |
          bundle:bundle_health_info:unsilenced * on (cluster, name) group_left () sum by (cluster, name) (
            changes(bundle_health_transitions_total{to="Broken"}[1h])
            - resets(bundle_health_transitions_total{to="Broken"}[1h])
          ) >= 4
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Bundle {{ $labels.name }} broke {{ $value }} times within an hour.
          description: 'For its history, run: kubectl bd explain {{ $labels.name }}'
          runbook: docs/alerting.md#bundleflapping
          runbook_url: docs/alerting.md#bundleflapping

      - alert: BundleStatusStale
        expr: group by (cluster) ((bundle_health_unwritten_statuses > 0 or bundle_health_cache_stale == 1) and on (cluster, job, instance) bundle_health_leader == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: bundle-health cannot keep the statuses of BundleDeployments current.
          description: A status may say Healthy though the bundle is not. The leader's log names the cause.
          runbook: docs/alerting.md#bundlestatusstale
          runbook_url: docs/alerting.md#bundlestatusstale

      # This is also the alert for one shard that is down or has no leader. The next two are for all of them at once.
      - alert: BundleUnhandled
        expr: count by (cluster) (group by (cluster, name) (bundle_health_unhandled))
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No running shard of bundle-health selects {{ $value }} of the BundleDeployments.
          description: Their outages go unreported. A shard is down, or their labels match no shard's selector.
          runbook: docs/alerting.md#bundleunhandled
          runbook_url: docs/alerting.md#bundleunhandled

      - alert: BundleShardsOverlap
        expr: max by (cluster, lease) (bundle_health_shard_overlap) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The shard {{ $labels.lease }} leaves {{ $value }} of its bundles to another that selects them too.
          description: Each of those bundles is still handled, by one shard. The log of this shard names the other.
          runbook: docs/alerting.md#bundleshardsoverlap
          runbook_url: docs/alerting.md#bundleshardsoverlap

      # The look-back covers a crash loop, in which scrapes come and go. It is shorter than `for`, so a
      # controller that is gone altogether raises only the next alert.
      - alert: BundleHealthNoLeader
        expr: group by (cluster) (present_over_time(bundle_health_leader[4m])) unless on (cluster) bundle_health_leader == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of bundle-health has been the leader for 5 minutes.
          description: The status of every BundleDeployment is frozen, and new outages go unreported.
          runbook: docs/alerting.md#bundlehealthnoleader
          runbook_url: docs/alerting.md#bundlehealthnoleader

      # A cluster is missed for a day after its last scrape.
      - alert: BundleHealthDown
        expr: |
          (group by (cluster) (present_over_time(bundle_health_leader[1d])) unless on (cluster) bundle_health_leader)
          or absent_over_time(bundle_health_leader[1d])
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of bundle-health has been scraped for 5 minutes.
          description: It is not running, or Prometheus cannot reach it. New outages raise no alert.
          runbook: docs/alerting.md#bundlehealthdown
          runbook_url: docs/alerting.md#bundlehealthdown
