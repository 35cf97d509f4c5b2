apiVersion: apps/v1
kind: Deployment
metadata:
  name: transcribe
spec:
  selector:
    matchLabels:
      app: transcribe
  template:
    metadata:
      labels:
        app: transcribe
    spec:
      terminationGracePeriodSeconds: 120
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
      containers:
        - name: worker
          image: transcribe:2.1
          resources:
            requests:
              cpu: "2"
              memory: 8Gi
            limits:
              nvidia.com/gpu: 1
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: transcribe
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: transcribe
  minReplicas: 0
  maxReplicas: 4
  metrics:
    - type: External
      external:
        metric:
          name: recordings_waiting
        target:
          type: AverageValue
          averageValue: "40"
