apiVersion: v1
kind: Service
metadata:
  name: bundle-health-webhook
  namespace: bundle-health-system
spec:
  selector:
    app.kubernetes.io/name: bundle-health
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: bundle-health
webhooks:
  - name: probes.core.rukpak.io
    admissionReviewVersions: [v1]
    sideEffects: None
    # It can never block a cluster. A bad probe that gets past it is reported in the status.
    failurePolicy: Ignore
    timeoutSeconds: 3
    # The controller fills in caBundle.
    clientConfig:
      service:
        name: bundle-health-webhook
        namespace: bundle-health-system
        path: /validate
    rules:
      - apiGroups: [core.rukpak.io]
        apiVersions: [v1alpha1, v1alpha2]
        resources: [bundledeployments, probesets]
        operations: [CREATE, UPDATE]
        scope: Cluster
