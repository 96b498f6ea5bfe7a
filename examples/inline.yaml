# Installs two objects, and adds a probe to the built-in rules.
apiVersion: core.rukpak.io/v1alpha2
kind: BundleDeployment
metadata:
  name: hello
  labels: { tier: frontend }
spec:
  installNamespace: hello
  source:
    type: inline
    inline:
      objects:
        - apiVersion: v1
          kind: Namespace
          metadata: { name: hello }
        - apiVersion: apps/v1
          kind: Deployment
          metadata: { name: hello }
          spec:
            replicas: 2
            selector: { matchLabels: { app: hello } }
            template:
              metadata: { labels: { app: hello } }
              spec:
                containers: [{ name: web, image: nginx }]
  health:
    probes:
      - name: all-replicas
        selector: { kind: Deployment }
        severity: Warning
        fieldsEqual: { fieldA: .spec.replicas, fieldB: .status.readyReplicas }
