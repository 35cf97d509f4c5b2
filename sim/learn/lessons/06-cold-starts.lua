local PROBE = "deployment.template.spec.containers[0].readinessProbe."
local STARTUP = {
  label = "App's start-up",
  path = "app.startup",
  values = { 5, 25, 35, 55, 65 },
  start = 35,
  unit = "s",
}

return {
  title = "Cold starts and probes",
  question = "The HPA has asked for more pods. When do they begin to help?",
  intro = [[
    A new pod gets traffic once its app has started and its readiness probe, a health check on a timer, has noticed.
    This app needs 35 seconds to start and is probed every 30 seconds. At 3m the traffic jumps beyond what its four
    pods can serve.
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
            tcpSocket: { port: 8080 }
            periodSeconds: 30
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  minReplicas: 4
  maxReplicas: 40
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "10m",
    apps = {
      shop = {
        load = curve.step { from = 130, to = 460, at = "3m" },
        cpu_per_request = "10ms",
        cores = 1,
        startup = "35s",
      },
    },
  },
  guess = {
    question = "The app needs 35 seconds, and is probed every 30. How long until a new pod is ready?",
    choices = {
      { text = "35 seconds", when = 'run.first("ready", 5) - run.first("replicas", 5) < 40' },
      { text = "45 seconds", when = 'math.abs(run.first("ready", 5) - run.first("replicas", 5) - 47) <= 7' },
      { text = "A minute", when = 'run.first("ready", 5) - run.first("replicas", 5) > 54' },
    },
  },
  show = { "lag", "load", "replicas", "latency" },
  zoom = { "2m45s", "7m" },
  outcome = [[
    A new pod is ready after {duration(run.first("ready", 5) - run.first("replicas", 5))}. The p95 peaks at
    {duration(run.max("p95_s"))}, and {run.failed} requests fail.
  ]],
  steps = {
    {
      name = "slow",
      title = "A probe every 30 seconds",
      controls = { STARTUP },
      text = [[
        The first new pod is ready {duration(run.first("ready", 5) - run.first("replicas", 5))} after the HPA asks for
        it. The app just misses one probe, and sits idle until the next. Meanwhile requests queue in the old pods, and
        the p95, the time within which 95% are answered, reaches {duration(run.max("p95_s"))}.
      ]],
      claims = { 'run.first("ready", 5) - run.first("replicas", 5) >= 60', 'run.finding("slow-probe") ~= nil' },
    },
    {
      name = "probed",
      title = "A probe every second",
      controls = {
        { label = "Probe every", path = PROBE .. "periodSeconds", values = { 1, 10, 20, 30 }, unit = "s" },
        { label = "Image pull", path = "app.image_pull", values = { "0s", "20s", "40s" }, start = "0s" },
      },
      set = { ["deployment.template.spec.containers[0].readinessProbe.periodSeconds"] = 1 },
      text = [[
        The same app is ready after {duration(run.first("ready", 5) - run.first("replicas", 5))}. The queues have less
        time to grow, and the p95 peaks at {duration(run.max("p95_s"))}.
      ]],
      claims = {
        'run.first("ready", 5) - run.first("replicas", 5) < 40',
        'run.max("p95_s") < slow.max("p95_s")',
      },
    },
    {
      title = "No probe at all",
      show = { "replicas", "latency", "failed" },
      controls = { STARTUP },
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
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
]],
      text = [[
        The pod counts as ready after {duration(run.first("ready", 5) - run.first("replicas", 5))}, but its app is not
        listening yet. It is sent requests all the same, and {run.failed_by.not_listening} of them fail. With
        either probe, none did.
      ]],
      claims = {
        'run.first("ready", 5) - run.first("replicas", 5) < 5',
        "run.failed_by.not_listening > 100",
        "slow.failed == 0 and probed.failed == 0",
      },
    },
  },
  takeaway = [[
    Keep the readiness probe, and run it often. What is left of the cold start is the app's own start-up, which no HPA
    setting shortens.
  ]],
  try = {
    { text = "Make the app start in five seconds.", set = { "app.startup=5s" } },
    { text = "Add the time to download the app's image.", set = { "app.image_pull=40s" } },
  },
}
