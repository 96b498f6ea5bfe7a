# Follows the workloads and Services of a namespace, whatever installed them.
apiVersion: core.rukpak.io/v1alpha2
kind: BundleDeployment
metadata: { name: default-workloads }
spec:
  observe:
    selector: { namespace: default }
  health:
    brokenAfter: 30s
    ignore: [{ kind: Job }]
