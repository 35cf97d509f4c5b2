local PROBE = "deployment.template.spec.containers[0].readinessProbe."

return {
  title = "Myth: a 5/10 probe is tried at 5 and 15 seconds",
  question = "With initialDelaySeconds 5 and periodSeconds 10, when is a new pod ready?",
  intro = [[
    A pod gets traffic once its readiness probe, a health check, has passed. This probe has a delay of 5 seconds and a
    period of 10. At 1m the traffic rises and the HPA adds a pod. To keep the count simple, its container starts at
    once.
  ]],
  manifests = [[
apiVersion: apps/v1
kind: Deployment
metadata: { name: shop }
spec:
  selector: { matchLabels: { app: shop } }
  template:
    metadata: { labels: { app: shop } }
    spec:
      containers:
        - name: shop
          image: shop:1.4
          resources:
            requests: { cpu: 500m, memory: 256Mi }
          readinessProbe:
            httpGet: { path: /ready, port: 8080 }
            initialDelaySeconds: 5
            periodSeconds: 10
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  minReplicas: 2
  maxReplicas: 3
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "3m",
    apps = {
      shop = {
        load = curve.step { from = 30, to = 50, at = "1m" },
        arrivals = "even",
        cpu_per_request = dist.fixed("20ms"),
        startup = "2s",
      },
    },
    control = { pod_start = 0 },
  },
  guess = {
    question = "The app is up after 2 seconds. When is the pod ready?",
    choices = {
      { text = "After 5 seconds", when = 'run.first("ready", 3) - run.first("replicas", 3) < 8' },
      { text = "After 10 seconds", when = 'math.abs(run.first("ready", 3) - run.first("replicas", 3) - 10) <= 2' },
      { text = "After 15 seconds", when = 'run.first("ready", 3) - run.first("replicas", 3) > 12' },
    },
  },
  show = { "lag", "replicas" },
  zoom = { "55s", "2m25s" },
  outcome = 'The pod is ready after {duration(run.first("ready", 3) - run.first("replicas", 3))}.',
  steps = {
    {
      title = "An app that starts in 2 seconds",
      controls = {
        {
          label = "Probe's delay",
          path = PROBE .. "initialDelaySeconds",
          values = { 0, 5, 9, 11, 19, 21 },
          start = 5,
          unit = "s",
        },
      },
      text = [[
        A probe at 5 seconds would pass. But the pod is ready after
        {duration(run.first("ready", 3) - run.first("replicas", 3))}. The probe's timer starts with the container and
        ticks once a period. The delay only skips the ticks that come too early; nothing happens when it ends.
      ]],
      claims = { 'math.abs(run.first("ready", 3) - run.first("replicas", 3) - 10) <= 1' },
    },
    {
      title = "An app that starts in 12 seconds",
      controls = { { label = "App's start-up", path = "app.startup", values = { "2s", "9s", "12s", "19s", "22s" } } },
      set = { ["app.startup"] = "12s" },
      chart = false,
      text = [[
        A probe at 15 seconds would pass. But the pod is ready after
        {duration(run.first("ready", 3) - run.first("replicas", 3))}, at the timer's next tick.
      ]],
      claims = { 'math.abs(run.first("ready", 3) - run.first("replicas", 3) - 20) <= 1' },
    },
    {
      title = "The same app, probed every second",
      controls = { { label = "Probe every", path = PROBE .. "periodSeconds", values = { 1, 5, 10, 20 }, unit = "s" } },
      set = { ["app.startup"] = "12s", ["deployment.template.spec.containers[0].readinessProbe.periodSeconds"] = 1 },
      chart = false,
      text = [[
        The pod is ready after {duration(run.first("ready", 3) - run.first("replicas", 3))}.
      ]],
      claims = { 'run.first("ready", 3) - run.first("replicas", 3) <= 14' },
    },
  },
  takeaway = [[
    The period decides when a readiness probe is tried, so keep it short. These times hold from Kubernetes 1.32;
    before that the timer began at a random point in the period.
  ]],
  try = {
    {
      text = "Raise the delay to just over one period.",
      set = { "deployment.template.spec.containers[0].readinessProbe.initialDelaySeconds=11" },
    },
  },
}
