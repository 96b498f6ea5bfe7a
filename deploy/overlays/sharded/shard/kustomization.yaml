# The base's Deployment alone, for each shard to copy. The shards share everything else.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../../base
patches:
  - target:
      kind: CustomResourceDefinition|Namespace|ServiceAccount|ClusterRole|ClusterRoleBinding|PodDisruptionBudget|Service
    patch: |
      $patch: delete
      kind: Any
      metadata:
        name: any
