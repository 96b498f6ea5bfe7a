# Rejects a probe that does not compile at `kubectl apply`. It fits on the base and on any overlay.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - webhook.yaml
  - rbac.yaml
labels:
  - pairs:
      app.kubernetes.io/name: bundle-health
patches:
  - target:
      kind: Deployment
      name: bundle-health
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --webhook-bind-address=:9443
      - op: add
        path: /spec/template/spec/containers/0/ports/-
        value: {name: webhook, containerPort: 9443}
