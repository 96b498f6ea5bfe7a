apiVersion: v1
kind: ServiceAccount
metadata:
  name: combo-operator
  namespace: combo
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: combo-operator
rules:
  - apiGroups: [combo.example.com]
    resources: [combinations]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: combo-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: combo-operator
subjects:
  - kind: ServiceAccount
    name: combo-operator
    namespace: combo
