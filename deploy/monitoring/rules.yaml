# The alert rules, as a plain Prometheus rules file. Each has a runbook in docs/alerting.md.
# prometheus-rule.yaml is generated from this file: npm run generate
groups:
  - name: bundle-health
    rules:
      # Only the leader exports a bundle's series, so they vanish at a change of leader and return on another
      # pod. This keeps each bundle's newest state, with the time it was scraped as the value, for up to 15
      # minutes while no leader reports. A leader that is past its first minute has listed every bundle, so a
      # bundle that it does not report has been deleted.
      - record: bundle:bundle_health_condition:last_seen
        expr: |
          topk by (name, type) (1,
            max by (name, type, status, reason) (timestamp(bundle_health_condition{type=~"Installed|Healthy"}))
            or (
              bundle:bundle_health_condition:last_seen > time() - 15 * 60
              unless on () (
                bundle_health_leader == 1
                unless on (job, instance) process_start_time_seconds > time() - 60
              )
            )
          )

      # InstallationBroken, unlike Healthy=False, stays while a Broken bundle's verdict is Unknown.
      - alert: BundleBroken
        expr: group by (name) (bundle:bundle_health_condition:last_seen{type="Installed", reason="InstallationBroken"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Bundle {{ $labels.name }} is Broken.
          description: >-
            {{ range $i, $finding := printf "bundle_health_finding{name=%q, verdict='Broken'}" $labels.name | query | sortByLabel "object" -}}
            {{ if lt $i 3 }}{{ with $finding.Labels }}{{ .kind }} {{ with .namespace }}{{ . }}/{{ end }}{{ .object }} is Broken. {{ end }}{{ end }}{{ end -}}
            For the cause, run: kubectl bd explain {{ $labels.name }}
          runbook: docs/alerting.md#bundlebroken

      - alert: BundleInstallFailed
        expr: group by (name, reason) (bundle:bundle_health_condition:last_seen{type="Installed", reason=~"InstallFailed|UpgradeFailed"})
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Bundle {{ $labels.name }} has reported {{ $labels.reason }} for 10 minutes.
          description: 'For the cause, run: kubectl bd explain {{ $labels.name }}'
          runbook: docs/alerting.md#bundleinstallfailed

      - alert: BundleImpaired
        expr: group by (name) (bundle:bundle_health_condition:last_seen{type="Healthy", reason="Impaired"})
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Bundle {{ $labels.name }} has been Impaired for an hour.
          description: 'For the cause, run: kubectl bd explain {{ $labels.name }}'
          runbook: docs/alerting.md#bundleimpaired

      - alert: BundleHealthUnknown
        expr: group by (name) (bundle:bundle_health_condition:last_seen{type="Healthy", reason=~"InvalidProbe|ProbeError|ObjectLookupFailure"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The health of bundle {{ $labels.name }} has been Unknown for 15 minutes.
          description: 'For the cause, run: kubectl bd explain {{ $labels.name }}'
          runbook: docs/alerting.md#bundlehealthunknown

      # Changes less resets counts the scrapes that saw the counter rise. increase() extrapolates at the ends of
      # a series, so a change of leader could move it across the threshold.
      - alert: BundleFlapping
        expr: |
          sum by (name) (
            changes(bundle_health_transitions_total{to="Broken"}[1h])
            - resets(bundle_health_transitions_total{to="Broken"}[1h])
          ) >= 4
          and on (name) bundle:bundle_health_condition:last_seen
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Bundle {{ $labels.name }} broke {{ $value }} times within an hour.
          description: 'For its history, run: kubectl bd explain {{ $labels.name }}'
          runbook: docs/alerting.md#bundleflapping

      - alert: BundleStatusStale
        expr: group((bundle_health_unwritten_statuses > 0 or bundle_health_cache_stale == 1) and on (job, instance) bundle_health_leader == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: bundle-health cannot keep the statuses of BundleDeployments current.
          description: A status may say Healthy though the bundle is not. The leader's log names the cause.
          runbook: docs/alerting.md#bundlestatusstale

      # The look-back covers a crash loop, in which scrapes come and go. It is shorter than `for`, so a
      # controller that is gone altogether raises only the next alert.
      - alert: BundleHealthNoLeader
        expr: absent(bundle_health_leader == 1) and on () present_over_time(bundle_health_leader[4m])
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of bundle-health has been the leader for 5 minutes.
          description: The status of every BundleDeployment is frozen, and new outages go unreported.
          runbook: docs/alerting.md#bundlehealthnoleader

      - alert: BundleHealthDown
        expr: absent(bundle_health_leader)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of bundle-health has been scraped for 5 minutes.
          description: It is not running, or Prometheus cannot reach it. New outages raise no alert.
          runbook: docs/alerting.md#bundlehealthdown
