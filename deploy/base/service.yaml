apiVersion: v1
kind: Service
metadata:
  name: bundle-health-metrics
  namespace: bundle-health-system
spec:
  selector:
    app.kubernetes.io/name: bundle-health
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
