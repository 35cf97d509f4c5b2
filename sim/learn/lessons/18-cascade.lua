return {
  title = "A callee that scales late",
  question = "The front end times out, yet its pods are nearly idle. Whose fault is it?",
  intro = [[
    A frontend pod has 20 workers. Half of the requests call a second service, prices, and hold their worker until it
    answers. Each service has an HPA that aims for 70% CPU, and a pod of prices needs a minute to start. At 3m the
    traffic doubles.
  ]],
  manifests = [[
apiVersion: apps/v1
kind: Deployment
metadata: { name: frontend }
spec:
  selector: { matchLabels: { app: frontend } }
  template:
    metadata: { labels: { app: frontend } }
    spec:
      containers:
        - name: frontend
          image: frontend:1.4
          resources:
            requests: { cpu: 1, memory: 256Mi }
          readinessProbe:
            tcpSocket: { port: 8080 }
            periodSeconds: 1
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: frontend }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: frontend }
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: prices }
spec:
  selector: { matchLabels: { app: prices } }
  template:
    metadata: { labels: { app: prices } }
    spec:
      containers:
        - name: prices
          image: prices:1.4
          resources:
            requests: { cpu: 1, memory: 256Mi }
          readinessProbe:
            tcpSocket: { port: 8080 }
            periodSeconds: 1
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: prices }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: prices }
  minReplicas: 3
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "12m",
    apps = {
      frontend = {
        load = curve.step { from = 120, to = 240, at = "3m" },
        cpu_per_request = "3ms",
        workers = 20,
        startup = "5s",
        timeout = "5s",
        calls = { { to = "prices", per_request = 0.5, timeout = "3s" } },
      },
      prices = { cpu_per_request = "30ms", cores = 1, startup = "1m" },
    },
  },
  guess = {
    question = "Prices runs out of pods. Which of the front end's requests fail, at the worst moment?",
    choices = {
      { text = "None: the front end has CPU to spare", when = "run.failed == 0" },
      { text = "The half that calls prices", when = 'run.failed > 0 and run.max("failed_rps") < 180' },
      { text = "All of them", when = 'run.max("failed_rps") >= 180' },
    },
  },
  show = { "calls", "replicas", "metric", "latency", "failed" },
  zoom = { "2m30s", "10m" },
  outcome = [[
    {run.summary.workloads.frontend.failed} requests fail in the front end, and {run.summary.workloads.prices.failed}
    in prices.
  ]],
  steps = {
    {
      name = "front",
      title = "What the front end shows",
      controls = { { label = "Front-end pods", path = "frontend:hpa.minReplicas", values = { 2, 4, 10 }, start = 2 } },
      workload = "frontend",
      text = [[
        From {time(run.first("failed_rps", 1))} requests time out, and {percent(run.failed / run.requests)} of the run's
        requests fail. For a while all do, even the half that never calls prices: every worker is waiting for a
        price, and the other requests queue behind them. A worker that waits uses no CPU, so this HPA sees at most
        {percent(run.max("hpa_sees"))} and adds nothing. More front-end pods would not help either: they only let more
        calls wait for prices.
      ]],
      claims = { "run.scale_ups == 0", 'run.max("failed_rps") >= 240', 'run.max("hpa_sees") < 0.7' },
    },
    {
      name = "back",
      title = "The same run, at prices",
      show = { "calls", "lag", "load", "replicas", "metric", "latency" },
      controls = {
        { label = "Prices starts in", path = "prices:app.startup", values = { "10s", "30s", "1m" }, start = "1m" },
      },
      workload = "prices",
      waterfall = true,
      text = [[
        Here is the cause. The {run.at("ready", "2m")} pods of prices can answer {run.at("capacity_rps", "2m")} calls
        a second, and the first new one serves {duration(run.first("ready", 4) - 180)} after the jump.

        Yet prices looks healthy: {run.failed} of its requests fail. The front end's workers limit how many calls are
        under way, so the queue, and the alerts, are in the front end.
      ]],
      claims = {
        'run.at("capacity_rps", "2m") < 120',
        "run.failed < front.failed / 20",
        'front.max("backlog") > 5 * run.max("backlog")',
      },
    },
    {
      title = "Headroom in the callee",
      controls = { { label = "Target of prices", path = "prices:hpa.target", values = { 40, 50, 70 }, unit = "%" } },
      workload = "prices",
      show = { "calls", "load", "replicas", "metric", "latency" },
      set = { ["prices:hpa.target"] = 40 },
      text = [[
        With a target of 40%, prices has enough pods to carry the jump while more start. Nothing has changed in the
        front end, and {run.summary.workloads.frontend.failed} of its requests fail. The two services cost
        {percent(run.summary.cost / front.summary.cost - 1)} more.
      ]],
      claims = {
        "run.summary.workloads.frontend.failed < front.failed / 100",
        "run.summary.cost > front.summary.cost",
      },
    },
    {
      title = "A short timeout, and a page without prices",
      controls = {
        { label = "Wait for a price", path = "frontend:app.calls[0].timeout", values = { "200ms", "500ms", "3s" } },
      },
      workload = "frontend",
      set = { ["frontend:app.calls[0].timeout"] = "200ms", ["frontend:app.calls[0].optional"] = true },
      text = [[
        Here prices is still late. But the front end waits only 200ms for it and then answers without a price,
        so its workers stay free, and {run.failed} of its requests fail. The fault is contained, not cured:
        {percent(run.summary.workloads.prices.failed / run.summary.workloads.prices.requests)} of the calls get no
        price. The wait must be that short: 120 calls a second that each wait 500ms would hold 60 workers, of 40.
      ]],
      claims = { "run.failed < front.failed / 100", "run.summary.workloads.prices.failed > back.failed" },
    },
  },
  takeaway = [[
    An overload shows in the callers, often more than in the service that has it. Follow the waiting down the calls,
    and give headroom to the service that is slowest to scale. Timeouts decide how far the failure spreads.
  ]],
  try = {
    { text = "Add front-end pods instead.", set = { "frontend:hpa.minReplicas=10" } },
    { text = "Let prices start in ten seconds.", set = { "prices:app.startup=10s" } },
  },
}
