apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
spec:
  selector:
    matchLabels:
      app: mailer
  template:
    metadata:
      labels:
        app: mailer
    spec:
      containers:
        - name: mailer
          image: mailer:2.1
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: mailer
spec:
  scaleTargetRef:
    name: mailer
  maxReplicaCount: 10
  triggers:
    - type: aws-sqs-queue
      name: outbox
      metadata:
        queueURLFromEnv: OUTBOX_URL
        awsRegion: eu-west-1
        queueLength: "50"
