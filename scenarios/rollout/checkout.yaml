apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  replicas: 8
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      containers:
        - name: checkout
          image: checkout:1.4
          resources:
            requests: {cpu: 1, memory: 256Mi}
          readinessProbe:
            tcpSocket: {port: 8080}
            periodSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5}
