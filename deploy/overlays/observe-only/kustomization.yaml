# Reports on what something else installed, and may change none of it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - rbac.yaml
labels:
  - pairs:
      app.kubernetes.io/name: bundle-health
patches:
  # The role keeps its name, so applying this over a full install takes the wider rules away.
  - path: cluster-role.yaml
  - target:
      kind: Deployment
      name: bundle-health
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --observe-only
