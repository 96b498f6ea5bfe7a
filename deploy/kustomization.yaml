# The manifests are in base/ because kustomize does not let an overlay build on a directory above itself.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - base
