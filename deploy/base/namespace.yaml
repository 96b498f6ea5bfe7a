apiVersion: v1
kind: Namespace
metadata:
  name: bundle-health-system
  labels:
    # Not `enforce`: a bundle that names no namespace is installed here, and its pods may need more.
    pod-security.kubernetes.io/warn: restricted
    pod-security.kubernetes.io/audit: restricted
