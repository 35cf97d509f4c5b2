return {
  title = "Services that wait for I/O",
  question = "Requests time out, yet CPU use is low. Why does the HPA not help?",
  intro = [[
    Each pod has 20 workers, and each worker handles one request at a time. A request takes 2ms of CPU and then waits
    200ms for a database: it is bound by input and output (I/O). The HPA aims for 70% CPU. From 3m the traffic climbs
    to four times what it was.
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
            periodSeconds: 1
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  minReplicas: 2
  maxReplicas: 40
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "20m",
    apps = {
      shop = {
        load = curve.ramp { from = 100, to = 400, at = "3m", over = "10m" },
        cpu_per_request = "2ms",
        wait_per_request = "200ms",
        workers = 20,
        startup = "15s",
        timeout = "5s",
      },
    },
  },
  guess = {
    question = "The traffic grows to twice what two pods can serve. How many pods does the HPA end with?",
    choices = {
      { text = "Still two", when = "run.replicas.final == 2" },
      { text = "Three or four", when = "run.replicas.final > 2 and run.replicas.final <= 4" },
      { text = "Five or more", when = "run.replicas.final > 4" },
    },
  },
  show = { "load", "replicas", "metric", "latency" },
  outcome = [[
    The shop ends with {run.replicas.final} pods, and {percent(run.failed / run.requests)} of the requests
    fail.
  ]],
  steps = {
    {
      title = "Scaled on CPU",
      controls = {
        { label = "CPU target", path = "hpa.target", values = { 25, 35, 70 }, start = 70, unit = "%" },
        { label = "Workers in a pod", path = "app.workers", values = { 20, 40, 100 }, start = 20 },
      },
      text = [[
        With every worker busy, the {run.replicas.final} pods get through {run.at("capacity_rps", "19m")} requests a
        second. But a worker that waits uses no CPU, so the HPA never sees more than {percent(run.max("hpa_sees"))},
        and adds nothing.

        The queue grows past the 5 seconds that callers wait. From then on the workers only answer callers who have
        gone, so not just the excess fails, but {percent(run.failed / run.requests)} of all requests.
      ]],
      claims = {
        'run.max("hpa_sees") < 0.7',
        "run.scale_ups == 0",
        'run.finding("io-bound") ~= nil',
        'run.max("p95_s", "10m") == nil and run.min("failed_rps", "10m") > 0',
      },
    },
    {
      title = "Scaled on busy workers",
      controls = {
        {
          label = "The database takes",
          path = "app.wait_per_request",
          values = { "100ms", "200ms", "400ms" },
          start = "200ms",
        },
      },
      set = {
        ["hpa.metrics[0]"] = {
          type = "Pods",
          pods = { metric = { name = "busy_workers" }, target = { type = "AverageValue", averageValue = "600m" } },
        },
        ["app.metrics.busy_workers"] = "worker_utilization",
      },
      text = [[
        Now the app reports how busy its workers are, and the HPA aims for 60% of them. It follows the traffic up to
        {run.replicas.max} pods, and no request fails. In a real cluster, such a custom metric needs an adapter that
        hands it to the HPA.
      ]],
      claims = { "run.scale_ups > 0", "run.failed == 0" },
    },
  },
  takeaway = [[
    Scale on what runs out first. Here that is workers. This database never slows down; if yours is the bottleneck,
    more pods will not help, and may use up its connections.
  ]],
  try = {
    { text = "Give each pod more workers, so that CPU runs out first.", set = { "app.workers=100" } },
    { text = "Slow the database down.", set = { "app.wait_per_request=400ms" } },
  },
}
