apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../../base
patches:
  # A Deployment's selector cannot be changed, so this label is only on the pods, to keep them on different nodes.
  - target:
      kind: Deployment
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --shard-selector=!core.rukpak.io/shard
      - op: add
        path: /spec/template/metadata/labels/app.kubernetes.io~1component
        value: main
      - op: add
        path: /spec/template/spec/affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/podAffinityTerm/labelSelector/matchLabels/app.kubernetes.io~1component
        value: main
  # `explain` and `ui` look through the Leases for those of the shards.
  - target:
      kind: ClusterRole
      name: bundle-health-viewer
    patch: |
      - op: add
        path: /rules/-
        value:
          apiGroups: [coordination.k8s.io]
          resources: [leases]
          verbs: [list]
