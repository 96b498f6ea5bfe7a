# What the replicas need to share a certificate and have it trusted.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bundle-health-webhook
  namespace: bundle-health-system
rules:
  # RBAC cannot limit a create by name.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [create]
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [bundle-health-webhook-tls]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bundle-health-webhook
  namespace: bundle-health-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: bundle-health-webhook
subjects:
  - kind: ServiceAccount
    name: bundle-health
    namespace: bundle-health-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bundle-health-webhook
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [bundle-health]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bundle-health-webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: bundle-health-webhook
subjects:
  - kind: ServiceAccount
    name: bundle-health
    namespace: bundle-health-system
