[[- define "namespace"]]
  [[- with .Namespace]]
  namespace: [[quote .]]
  [[- end]]
[[- end]]
[[- if not .ServiceAccount]]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "[[.App]]"
  [[- template "namespace" .]]
  labels: {app.kubernetes.io/name: "[[.App]]"}
  [[- with .AccountAnnotations]]
  annotations:
  [[- range $key, $value := .]]
    [[quote $key]]: [[quote $value]]
  [[- end]]
  [[- end]]
automountServiceAccountToken: false
[[- end]]
[[- if .NeedsRole]]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: [[quote .Role]]
  labels: {app.kubernetes.io/name: "[[.App]]"}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: [[quote .Role]]
  labels: {app.kubernetes.io/name: "[[.App]]"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: [[quote .Role]]}
subjects:
  - {kind: ServiceAccount, name: [[quote .Account]], namespace: [[quote .Namespace]]}
[[- end]]
[[- range .Workloads]]
---
apiVersion: v1
kind: Service
metadata:
  name: [[.Name]]-replicas
  [[- template "namespace" .]]
  labels: [[.Labels]]
spec:
  clusterIP: None
  selector: [[.Labels]]
  ports:
    - {name: admin, port: [[.AdminPort]]}
[[- if .Ports]]
---
apiVersion: v1
kind: Service
metadata:
  name: "[[.Name]]"
  [[- template "namespace" .]]
  labels: [[.Labels]]
spec:
  selector: [[.Labels]]
  ports:
  [[- range .Ports]]
    - {name: [[.Name]], port: [[.Number]], protocol: [[.Protocol]]}
  [[- end]]
[[- end]]
---
apiVersion: apps/v1
kind: [[if .Daemon]]DaemonSet[[else]]StatefulSet[[end]]
metadata:
  name: "[[.Name]]"
  [[- template "namespace" .]]
  labels: [[.Labels]]
spec:
  [[- if .Daemon]]
  # A node's old pod must let go of the state folder before the new one starts.
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}
  [[- else]]
  serviceName: [[.Name]]-replicas
  replicas: [[.Replicas]]
  podManagementPolicy: Parallel
  # Dead letters, buffers and checkpoints rest on the volume after their input was acknowledged.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  [[- end]]
  selector:
    matchLabels: [[.Labels]]
  template:
    metadata:
      labels: [[.Labels]]
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "[[.AdminPort]]"}
    spec:
      terminationGracePeriodSeconds: [[.GraceSeconds]]
      serviceAccountName: [[quote .Account]]
      automountServiceAccountToken: [[.MountsToken]]
      [[- if .Daemon]]
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {operator: Exists}
      [[- end]]
      [[- with .PullSecrets]]
      imagePullSecrets:
      [[- range .]]
        - {name: [[quote .]]}
      [[- end]]
      [[- end]]
      # A service's variables, such as PIPEC_PORT, could be taken for flags.
      enableServiceLinks: false
      securityContext:
        [[- if .Daemon]]
        # The logs and the state folder on the node belong to root. The container has none of root's capabilities.
        runAsUser: 0
        runAsGroup: 0
        [[- else]]
        runAsNonRoot: true
        runAsUser: [[.User]]
        runAsGroup: [[.User]]
        fsGroup: [[.User]]
        fsGroupChangePolicy: OnRootMismatch
        [[- end]]
        seccompProfile: {type: RuntimeDefault}
        [[- with .LowPort]]
        # This lets a user other than root listen on a low port, in this pod alone.
        sysctls:
          - {name: net.ipv4.ip_unprivileged_port_start, value: "[[.]]"}
        [[- end]]
      containers:
        - name: pipeline
          image: [[quote .Image]]
          args: ["--admin=:[[.AdminPort]]", "--drain-timeout=[[.DrainSeconds]]s", "--log-format=json"[[with .Deployment]], [[quote (print "--deployment=" (unexpanded .))]][[end]]]
          [[- with .EnvObjects]]
          envFrom:
          [[- range .]]
            - [[if eq .Kind "secret"]]secretRef[[else]]configMapRef[[end]]: {name: [[quote .Name]]}
          [[- end]]
          [[- end]]
          [[- if or .Values .References .Daemon]]
          env:
          [[- with .Daemon]]
          [[- range $name, $field := .Variables]]
            - {name: [[$name]], valueFrom: {fieldRef: {fieldPath: [[$field]]}}}
          [[- end]]
          [[- end]]
          [[- range $name, $value := .Values]]
            - {name: [[quote $name]], value: [[quote (unexpanded $value)]]}
          [[- end]]
          [[- range .References]]
            - name: [[quote .Name]]
              valueFrom:
                [[if .IsSecret]]secretKeyRef[[else]]configMapKeyRef[[end]]: {name: "[[$.App]]", key: [[quote .Name]][[if or .Default $.EnvObjects]], optional: true[[end]]}
          [[- end]]
          [[- end]]
          ports:
            - {name: admin, containerPort: [[.AdminPort]]}
          [[- range .Ports]]
            - {name: [[.Name]], containerPort: [[.Number]], protocol: [[.Protocol]]}
          [[- end]]
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
          [[- with .LingerSeconds]]
          # Senders are still routed here for a moment after the pod is told to stop.
          lifecycle:
            preStop:
              sleep: {seconds: [[.]]}
          [[- end]]
          resources:
            requests: {cpu: [[quote .CPU]], memory: [[.MemoryMiB]]Mi}
            limits: {[[with .CPULimit]]cpu: [[quote .]], [[end]]memory: [[.MemoryMiB]]Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
          [[- range .Mounts]]
            - {name: [[.Volume]], mountPath: [[quote .Folder]][[with .SubPath]], subPath: [[quote .]][[end]][[if .IsReadOnly]], readOnly: true[[end]]}
          [[- end]]
      volumes:
      [[- if .Daemon]]
        - name: state
          hostPath: {path: [[quote .HostFolder]], type: DirectoryOrCreate}
      [[- end]]
      [[- range .Mounts]]
      [[- if .NeedsVolume]]
        - name: [[.Volume]]
          [[- if eq .Kind "claim"]]
          persistentVolumeClaim: {claimName: [[quote .Name]]}
          [[- else if eq .Kind "host"]]
          hostPath: {path: [[quote .Name]], type: Directory}
          [[- else if eq .Kind "configmap"]]
          configMap: {name: [[quote .Name]]}
          [[- else]]
          secret:
            secretName: [[quote .Name]]
            [[- if .IsOptional]]
            optional: true
            [[- end]]
            [[- with .Keys]]
            items:
            [[- range .]]
              - {key: [[quote .]], path: [[quote .]]}
            [[- end]]
            [[- end]]
          [[- end]]
      [[- end]]
      [[- end]]
  [[- if not .Daemon]]
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: "[[.VolumeSize]]"}
  [[- end]]
[[- end]]
