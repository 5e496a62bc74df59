# Three replicas that share a PostgreSQL of yours. Set the image and --store, and create the secret:
#   kubectl create secret generic canond --from-file=tokens=FILE --from-file=database-password=FILE
# All of the second file is the password, so it must not end in a newline.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: canond
spec:
  replicas: 3
  selector:
    matchLabels: {app: canond}
  template:
    metadata:
      labels: {app: canond}
    spec:
      # --drain-delay and --default-deadline, with some to spare.
      terminationGracePeriodSeconds: 150
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: canond
          image: canon:0.2.0
          args:
            # Kubernetes' gRPC probes speak no TLS, so that is left to a mesh or an ingress.
            # Never add --allow-loopback-stop: behind a mesh's sidecar, every client comes from loopback.
            - --allow-insecure
            - --token-file=/etc/canon/tokens
            - --store=postgresql://canon@postgres/canon
            - --metrics-listen=0.0.0.0:9433
            - --log-format=json
            - --drain-delay=10s
            # The defaults go by the node's size, not by the limits below.
            - --workers=4
            - --max-memory-bytes=1GiB
            - --max-input-bytes=64MiB
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: canond, key: database-password}
          ports:
            - {name: grpc, containerPort: 7433}
            - {name: metrics, containerPort: 9433}
          startupProbe:
            grpc: {port: 7433}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            grpc: {port: 7433}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: {port: 7433}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {cpu: "4", memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /etc/canon, readOnly: true}
      volumes:
        - name: tokens
          secret:
            secretName: canond
            defaultMode: 0440
            items: [{key: tokens, path: tokens}]
---
apiVersion: v1
kind: Service
metadata:
  name: canond
spec:
  selector: {app: canond}
  ports:
    - {name: grpc, port: 7433, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: canond
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: canond}
