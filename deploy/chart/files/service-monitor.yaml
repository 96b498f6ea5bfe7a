apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: bundle-health
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: bundle-health
  endpoints:
    - port: metrics
      interval: 15s
      # The `namespace` of bundle_health_finding is the object's. Without this the pod's would replace it.
      honorLabels: true
