image:
  # No image is published. Set this to where you pushed yours.
  repository: bundle-health
  # Default: the chart's appVersion.
  tag: ''
  pullSecrets: []

replicas: 2

# Names, such as [shard1, shard2]. Each gets a Deployment of that many replicas, for the bundles whose label
# core.rukpak.io/shard has that name. The main Deployment keeps the bundles without the label. See docs/sharding.md.
shards: []

# There is no CPU limit, because throttling would delay verdicts just when an outage makes work.
resources:
  requests:
    cpu: 50m
    memory: 256Mi
  limits:
    memory: 1Gi

crds:
  # Turn this off if you apply the CRDs yourself. An uninstall never removes them.
  install: true

# Report on what others installed, with no right to change it. Without this, the controller may do anything.
observeOnly: false

discovery:
  # Keep a BundleDeployment for every Helm release, Argo CD Application, Flux Kustomization and namespace.
  enabled: false
  # Labels to copy from namespaces and to export as metrics, such as [team, env].
  copyLabels: []

webhook:
  # Reject a probe that does not compile at `kubectl apply`.
  enabled: false

monitoring:
  # A ServiceMonitor, alert rules and a Grafana dashboard. It needs the Prometheus Operator's CRDs.
  enabled: false
  # Labels by which your Prometheus selects the ServiceMonitor and the rules.
  labels: {}

notifications:
  # A Slack or Mattermost webhook. Helm stores its values, so prefer existingSecret.
  url: ''
  # The name of a Secret whose key `url` holds it.
  existingSecret: ''
  # How long a failure must last. Default: 2m.
  after: ''

# More flags for `bundle-health run`, and more environment variables, such as HTTPS_PROXY.
extraArgs: []
extraEnv: []
