apiVersion: apps/v1
kind: Deployment
metadata:
  name: login
spec:
  replicas: 4
  selector:
    matchLabels: {app: login}
  template:
    metadata:
      labels: {app: login}
    spec:
      containers:
        - name: login
          image: login:1.4
          resources:
            requests: {cpu: 1, memory: 256Mi}
          readinessProbe:
            tcpSocket: {port: 8080}
            periodSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5}
