apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bundle-health-leader-election
  namespace: bundle-health-system
rules:
  # RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [bundle-health]
    verbs: [get, list, watch, update]
  # What --notify-url has sent. It is written by server-side apply, whose create can be limited by name.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [bundle-health-notifications]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bundle-health-leader-election
  namespace: bundle-health-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: bundle-health-leader-election
subjects:
  - kind: ServiceAccount
    name: bundle-health
    namespace: bundle-health-system
