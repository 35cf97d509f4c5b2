apiVersion: apps/v1
kind: Deployment
metadata: {name: hooked}
spec:
  selector: {matchLabels: {app: hooked}}
  template:
    metadata: {labels: {app: hooked}}
    spec:
      containers:
        - {name: app, image: "shop:1.4", resources: {requests: {cpu: 500m, memory: 256Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: scripted}
spec:
  selector: {matchLabels: {app: scripted}}
  template:
    metadata: {labels: {app: scripted}}
    spec:
      containers:
        - {name: app, image: "shop:1.4", resources: {requests: {cpu: 500m, memory: 256Mi}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: hooked}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: hooked}
  maxReplicas: 10
  metrics:
    - type: External
      external:
        metric: {name: pressure}
        target: {type: AverageValue, averageValue: "10"}
