{{- $notifications := .Values.notifications }}
{{- /* An upgrade from 0.3.0 with --reuse-values has no heartbeat. */}}
{{- $heartbeat := .Values.heartbeat | default dict }}
{{- $receiversSecret := $notifications.receivers | empty | ternary $notifications.receiversSecret "bundle-health-receivers" }}
{{- /* The main Deployment, which has no shard name, and then one for each shard. An upgrade from 0.2.0 with --reuse-values has no list. */}}
{{- range $shard := prepend (.Values.shards | default list) "" }}
{{- $component := $shard | empty | ternary "main" (print "shard-" $shard) }}
{{- $name := $shard | empty | ternary "bundle-health" (print "bundle-health-" $component) }}
{{- $labels := $shard | empty | ternary dict (dict "app.kubernetes.io/component" $component) }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "metadata" (dict "name" $name "namespace" $.Release.Namespace "labels" $labels) | nindent 2 }}
spec:
  replicas: {{ $.Values.replicas }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: bundle-health
      {{- if $shard }}
      app.kubernetes.io/component: {{ $component }}
      {{- end }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bundle-health
        {{- if $.Values.shards }}
        app.kubernetes.io/component: {{ $component }}
        {{- end }}
      {{- if or $notifications.url $notifications.receivers $heartbeat.url }}
      annotations:
        {{- with $notifications.url }}
        checksum/notify-url: {{ sha256sum . | trunc 8 | quote }}
        {{- end }}
        {{- with $notifications.receivers }}
        checksum/receivers: {{ toJson . | sha256sum | trunc 8 | quote }}
        {{- end }}
        {{- with $heartbeat.url }}
        checksum/heartbeat-url: {{ sha256sum . | trunc 8 | quote }}
        {{- end }}
      {{- end }}
    spec:
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      serviceAccountName: bundle-health
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: bundle-health
                    {{- if $.Values.shards }}
                    app.kubernetes.io/component: {{ $component }}
                    {{- end }}
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
          effect: NoSchedule
        - key: node.kubernetes.io/not-ready
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 20
        - key: node.kubernetes.io/unreachable
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 20
      terminationGracePeriodSeconds: 25
      securityContext:
        # No runAsUser: the image names a user, and OpenShift admits only one from the namespace's range.
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: controller
          image: {{ printf "%s:%s" $.Values.image.repository ($.Values.image.tag | default $.Chart.AppVersion) | quote }}
          args:
            - run
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8080
            {{- if $.Values.observeOnly }}
            - --observe-only
            {{- end }}
            {{- if and $.Values.discovery.enabled (not $shard) }}
            - --discover
            {{- end }}
            {{- with $.Values.discovery.copyLabels }}
            - {{ printf "--copy-labels=%s" (join "," .) | quote }}
            {{- end }}
            {{- with $.Values.prometheus }}
            - {{ printf "--prometheus=%s" . | quote }}
            {{- end }}
            {{- if $.Values.webhook.enabled }}
            - --webhook-bind-address=:9443
            {{- end }}
            {{- with $.Values.clusterName }}
            - {{ printf "--cluster-name=%s" . | quote }}
            {{- end }}
            {{- with $.Values.keepIncidents }}
            - {{ printf "--keep-incidents=%s" . | quote }}
            {{- end }}
            {{- if $receiversSecret }}
            - --notify-config=/etc/bundle-health/receivers/receivers.yaml
            {{- end }}
            {{- with $notifications.after }}
            - {{ printf "--notify-after=%s" . | quote }}
            {{- end }}
            {{- if $shard }}
            - --shard-selector=core.rukpak.io/shard={{ $shard }}
            {{- else if $.Values.shards }}
            - --shard-selector=!core.rukpak.io/shard
            {{- end }}
            {{- range $.Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          {{- if or $notifications.url $notifications.existingSecret $heartbeat.url $heartbeat.existingSecret $.Values.extraEnv }}
          env:
            {{- if or $notifications.url $notifications.existingSecret }}
            - name: BUNDLE_HEALTH_NOTIFY_URL
              valueFrom:
                secretKeyRef:
                  name: {{ $notifications.existingSecret | default "bundle-health-notify-url" | quote }}
                  key: url
            {{- end }}
            {{- if or $heartbeat.url $heartbeat.existingSecret }}
            - name: BUNDLE_HEALTH_HEARTBEAT_URL
              valueFrom:
                secretKeyRef:
                  name: {{ $heartbeat.existingSecret | default "bundle-health-heartbeat-url" | quote }}
                  key: url
            {{- end }}
            {{- with $.Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          ports:
            - name: health
              containerPort: 8081
            - name: metrics
              containerPort: 8080
            {{- if $.Values.webhook.enabled }}
            - name: webhook
              containerPort: 9443
            {{- end }}
          startupProbe:
            httpGet:
              path: /livez
              port: health
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /livez
              port: health
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          resources: {{- toYaml $.Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            {{- if $receiversSecret }}
            - name: receivers
              mountPath: /etc/bundle-health/receivers
              readOnly: true
            {{- end }}
      volumes:
        - name: tmp
          emptyDir:
            sizeLimit: 2Gi
        {{- with $receiversSecret }}
        - name: receivers
          secret:
            secretName: {{ . | quote }}
        {{- end }}
---
{{- end }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "metadata" (dict "name" "bundle-health" "namespace" .Release.Namespace) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: bundle-health
---
apiVersion: v1
kind: Service
metadata: {{- include "metadata" (dict "name" "bundle-health-metrics" "namespace" .Release.Namespace) | nindent 2 }}
spec:
  selector:
    app.kubernetes.io/name: bundle-health
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
