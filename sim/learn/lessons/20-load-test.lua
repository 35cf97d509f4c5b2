return {
  title = "A load test that hides overload",
  question = "The load test passed. Why did the same surge take production down?",
  intro = [[
    The shop's three pods can serve 150 requests a second, and a new one needs 45 seconds to start. We expect a jump
    from 100 to 250 requests a second, so the test goes from 100 to 250 virtual users at 3m. Each sends a request, waits
    for the answer, and pauses for a second. A request times out after 5 seconds.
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
            requests: { cpu: 1, memory: 256Mi }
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
  minReplicas: 3
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "12m",
    apps = {
      -- Under "*", so that a step's `load` replaces them.
      ["*"] = { users = curve.step { from = 100, to = 250, at = "3m" } },
      shop = { cpu_per_request = "20ms", cores = 1, startup = "45s", timeout = "5s" },
    },
  },
  guess = {
    question = "250 users meet pods that can serve 150 requests a second. What does the test report?",
    choices = {
      { text = "Next to no failures", when = "run.failed < run.requests / 1000" },
      { text = "Many timeouts, until new pods are ready", when = "run.failed >= run.requests / 1000" },
    },
  },
  show = { "load", "backlog", "replicas", "latency" },
  zoom = { "2m30s", "10m" },
  outcome = [[
    {number(run.mean("rps", "3m", "4m"))} requests a second arrive after the jump, and
    {percent(run.failed / run.requests)} of the run's requests fail.
  ]],
  controls = { { label = "Pods, at least", path = "hpa.minReplicas", values = { 3, 4, 5, 6 }, start = 3 } },
  steps = {
    {
      name = "closed",
      title = "Users who wait: a closed loop",
      text = [[
        The test looks good: {run.failed} requests fail, and p95 latency is {duration(run.latency_s.p95)}. But in the
        minute after the jump it sent {number(run.mean("rps", "3m", "4m"))} requests a second, not 250. A user who is
        waiting sends nothing, so the load fell to what the pods could serve, and the queue never passed
        {run.max("backlog")} requests.

        The requests that would have met the overload were never sent, so they are in no percentile. This is called
        coordinated omission.
      ]],
      claims = { "run.failed < run.requests / 1000", 'run.mean("rps", "3m", "4m") < 170', 'run.max("backlog") <= 250' },
    },
    {
      title = "Requests that keep coming: an open loop",
      set = { ["app.load"] = curve.step { from = 100, to = 250, at = "3m" } },
      text = [[
        Visitors from the internet do not wait for each other. Now {number(run.mean("rps", "3m", "4m"))} requests a
        second arrive in that minute, however slow the answers are. With the same pods and the same HPA, the queue grows
        to {run.max("backlog")} requests, and {percent(run.failed / run.requests)} of the run's requests fail.
      ]],
      claims = { "run.failed > run.requests / 10", 'run.max("backlog") > 10 * closed.max("backlog")' },
    },
  },
  takeaway = [[
    Test a public service at a fixed arrival rate, as k6's arrival-rate executors and wrk2 do, and check that the rate
    sent is the rate that you meant. A closed loop is right where the callers really are few and wait, such as a fixed
    set of batch workers.
  ]],
  try = {
    { text = "Keep enough pods for the jump, and the two tests agree.", set = { "hpa.minReplicas=8" } },
    { text = "Start pods in five seconds.", set = { "app.startup=5s" } },
  },
}
