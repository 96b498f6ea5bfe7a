apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bundle-health
  namespace: bundle-health-system
spec:
  # Unlike minAvailable, this still allows a drain after a scale to one replica.
  maxUnavailable: 1
  # Replicas that are not ready protect nothing, so they never hold a drain up.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: bundle-health
