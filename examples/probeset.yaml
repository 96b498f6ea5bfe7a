# One rule for every bundle that is labelled tier=frontend.
apiVersion: core.rukpak.io/v1alpha2
kind: ProbeSet
metadata: { name: frontends }
spec:
  bundleSelector:
    matchLabels: { tier: frontend }
  probes:
    - name: redundant
      selector: { group: apps, kind: Deployment }
      severity: Warning
      cel:
        rule: self.spec.replicas >= 2
        message: one replica cannot survive a drain
