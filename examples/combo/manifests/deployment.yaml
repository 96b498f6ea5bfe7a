apiVersion: apps/v1
kind: Deployment
metadata:
  name: combo-operator
  namespace: combo
spec:
  replicas: 1
  selector:
    matchLabels:
      app: combo-operator
  template:
    metadata:
      labels:
        app: combo-operator
    spec:
      serviceAccountName: combo-operator
      containers:
        - name: operator
          # Stands in for an operator: it does nothing, and would start on any real cluster.
          image: registry.k8s.io/pause:3.10
