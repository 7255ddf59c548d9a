[[- range .]]
---
apiVersion: v1
kind: Service
metadata:
  name: [[.Name]]-replicas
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
kind: StatefulSet
metadata:
  name: "[[.Name]]"
  labels: [[.Labels]]
spec:
  serviceName: [[.Name]]-replicas
  replicas: [[.Replicas]]
  podManagementPolicy: Parallel
  # Dead letters, buffers and checkpoints rest on the volume after their input was acknowledged.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels: [[.Labels]]
  template:
    metadata:
      labels: [[.Labels]]
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "[[.AdminPort]]"}
    spec:
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      # A service's variables, such as PIPEC_PORT, could be taken for flags.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: [[.User]]
        runAsGroup: [[.User]]
        fsGroup: [[.User]]
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: pipeline
          image: [[quote .Image]]
          args: ["--admin=:[[.AdminPort]]", "--drain-timeout=25s", "--log-format=json"[[with .Deployment]], [[quote (print "--deployment=" .)]][[end]]]
          [[- if or .Needs .Addresses]]
          env:
          [[- range $name, $address := .Addresses]]
            - {name: [[quote $name]], value: [[quote $address]]}
          [[- end]]
          [[- $app := .App]]
          [[- range .Needs]]
            - name: [[quote .Name]]
              valueFrom:
                [[if .IsSecret]]secretKeyRef[[else]]configMapKeyRef[[end]]: {name: "[[$app]]", key: [[quote .Name]][[if .Default]], optional: true[[end]]}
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
          resources:
            requests: {cpu: 250m, memory: [[.MemoryMiB]]Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: [[.Volume]]}
            - {name: files, mountPath: /etc/pipec, readOnly: true}
      volumes:
        - name: files
          secret: {secretName: [[.App]]-files, optional: true}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: "[[.Storage]]"}
[[- end]]
