apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../shard
nameSuffix: -shard-shard1
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/component: shard-shard1
patches:
  - target:
      kind: Deployment
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --shard-selector=core.rukpak.io/shard=shard1
