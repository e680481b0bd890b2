# Two replicas of `intentd serve`, with the intents in a ConfigMap and the store on a PostgreSQL server that you supply.
# This manifest has not been run on a cluster. service.md has the steps around it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: intentd-settings
data:
  # Read at start-up. Only its tokens are followed afterwards.
  intentd.yaml: |
    intents: /etc/intentd/intents
    models:
      default: openai/gpt-6-luna
    cache:
      redis_url_env: REDIS_URL
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: intentd
spec:
  replicas: 2
  selector:
    matchLabels: {app: intentd}
  template:
    metadata:
      labels: {app: intentd}
    spec:
      # The pause below, the longest limits.time (120 s by default), and some slack.
      terminationGracePeriodSeconds: 140
      automountServiceAccountToken: false
      containers:
        - name: intentd
          image: registry.example.com/intentd:latest # built from the Dockerfile
          args: [serve, --addr, ":8080", --config, /etc/intentd/settings/intentd.yaml, --json]
          env:
            - {name: GOMEMLIMIT, value: 1800MiB} # a little below the limit on memory
          envFrom:
            - secretRef: {name: intentd} # INTENTD_TOKENS, INTENTD_STORE (a postgres:// URL), OPENAI_API_KEY, REDIS_URL
          ports:
            - {name: http, containerPort: 8080}
          # A replica that cannot serve some intent never replaces one that can.
          startupProbe:
            httpGet: {path: "/readyz?strict", port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          lifecycle:
            # Keep taking calls until the Service has stopped sending them. Needs Kubernetes 1.30.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          # No subPath: Kubernetes never updates a file that is mounted that way.
          volumeMounts:
            - {name: intents, mountPath: /etc/intentd/intents, readOnly: true}
            - {name: settings, mountPath: /etc/intentd/settings, readOnly: true}
      volumes:
        - name: intents
          configMap: {name: intentd-intents}
        - name: settings
          configMap: {name: intentd-settings}
---
apiVersion: v1
kind: Service
metadata:
  name: intentd
spec:
  selector: {app: intentd}
  ports:
    - {name: http, port: 80, targetPort: http}
