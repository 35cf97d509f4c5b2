apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mailer
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: mailer
  minReplicas: 0
  maxReplicas: 10
  metrics:
    - type: External
      external:
        metric:
          name: outbox
        target:
          type: AverageValue
          averageValue: "50"
