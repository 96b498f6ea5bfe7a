{{/* A cluster has one of this controller, so the names are fixed. They are those of the kustomize files. */}}
{{- define "metadata" -}}
name: {{ .name }}
{{- with .namespace }}
namespace: {{ . }}
{{- end }}
labels:
  app.kubernetes.io/name: bundle-health
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* Binds the Role of this name and namespace, or with no namespace the ClusterRole, to the controller. */}}
{{- define "binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not .namespace }}Cluster{{ end }}RoleBinding
metadata: {{- include "metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ if not .namespace }}Cluster{{ end }}Role
  name: {{ .name }}
subjects:
  - kind: ServiceAccount
    name: bundle-health
    namespace: {{ .root.Release.Namespace }}
{{- end }}
