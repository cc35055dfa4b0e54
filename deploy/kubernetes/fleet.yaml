# Three gateways on one Kafka, behind one Service. docs/fleet.md says how to apply it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: jmsgate
data:
  bridge.yaml: |
    listeners:
      - url: stomp://0.0.0.0:61613
      - url: amqp://0.0.0.0:5673
      - {url: "http://0.0.0.0:8161", hosts: [jmsgate]}
    users:
      - {name: jmsgate, password: "${JMSGATE_PASSWORD}", admin: true}
    backends:
      kafka: {type: kafka, brokers: ["kafka:9092"]}
    fleet:
      listen: 0.0.0.0:61620
      advertise: ${POD_IP}:61620  # with IPv6, "[${POD_IP}]:61620"
      secret: ${FLEET_SECRET}
---
# A Deployment is enough, since a gateway keeps nothing on its disk.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: jmsgate
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: jmsgate}
  template:
    metadata:
      labels: {app: jmsgate}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 65532}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: jmsgate}
      containers:
        - name: jmsgate
          image: registry.example.com/jmsgate:0.1.0  # built from the Dockerfile
          envFrom:
            - secretRef: {name: jmsgate}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: stomp, containerPort: 61613}
            - {name: amqp, containerPort: 5673}
            - {name: http, containerPort: 8161}
            - {name: fleet, containerPort: 61620}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5}  # until the Service has stopped sending it new clients
          resources:
            # No CPU limit: a gateway that is throttled for 3 s is taken for dead.
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/jmsgate}
            - {name: scratch, mountPath: /data}
      volumes:
        - {name: config, configMap: {name: jmsgate}}
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: jmsgate
spec:
  selector: {app: jmsgate}
  ports:
    - {name: stomp, port: 61613}
    - {name: amqp, port: 5673}
    - {name: http, port: 8161}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: jmsgate
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: jmsgate}
---
# Only gateways reach the fleet's port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: jmsgate
spec:
  podSelector:
    matchLabels: {app: jmsgate}
  ingress:
    - ports: [{port: stomp}, {port: amqp}, {port: http}]
    - ports: [{port: fleet}]
      from:
        - podSelector:
            matchLabels: {app: jmsgate}
