apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: thumbs
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/target: "10"
        autoscaling.knative.dev/max-scale: "30"
    spec:
      containerConcurrency: 25
      containers:
        - image: thumbs:2.1
          resources:
            requests:
              cpu: 500m
              memory: 256Mi
