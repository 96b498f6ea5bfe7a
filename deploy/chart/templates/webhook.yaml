{{- if .Values.webhook.enabled }}
apiVersion: v1
kind: Service
metadata: {{- include "metadata" (dict "name" "bundle-health-webhook" "namespace" .Release.Namespace) | nindent 2 }}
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
metadata: {{- include "metadata" (dict "name" "bundle-health") | nindent 2 }}
webhooks:
  - name: probes.core.rukpak.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 3
    clientConfig:
      service:
        name: bundle-health-webhook
        namespace: {{ .Release.Namespace }}
        path: /validate
    rules:
      - apiGroups: [core.rukpak.io]
        apiVersions: [v1alpha1, v1alpha2]
        resources: [bundledeployments, probesets]
        operations: [CREATE, UPDATE]
        scope: Cluster
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "metadata" (dict "name" "bundle-health-webhook" "namespace" .Release.Namespace) | nindent 2 }}
rules:
  - apiGroups: ['']
    resources: [secrets]
    verbs: [create]
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [bundle-health-webhook-tls]
    verbs: [get, list, watch, update]
---
{{ include "binding" (dict "root" . "name" "bundle-health-webhook" "namespace" .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "metadata" (dict "name" "bundle-health-webhook") | nindent 2 }}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [bundle-health]
    verbs: [get, list, watch, patch]
---
{{ include "binding" (dict "root" . "name" "bundle-health-webhook") }}
{{- end }}
