# Gives a Helm release a health state, without touching it.
apiVersion: core.rukpak.io/v1alpha2
kind: BundleDeployment
metadata: { name: shop }
spec:
  observe:
    helmRelease: { name: shop, namespace: shop }
