return {
  title = "When the HPA shows <unknown>",
  question = "The pods are overloaded and kubectl get hpa shows <unknown>. What is missing?",
  intro = [[
    The HPA's target is 70% of the CPU that each pod requests, that is, reserves. This manifest requests only memory.
    From 3m the traffic climbs to five times what it was.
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
            requests: { memory: 256Mi }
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
    duration = "15m",
    apps = {
      shop = {
        load = curve.ramp { from = 60, to = 300, at = "3m", over = "5m" },
        cpu_per_request = "10ms",
        cores = 1,
        timeout = "5s",
        start = 2,
      },
    },
  },
  guess = {
    question = "The pods have no CPU request. What does the HPA do as the traffic climbs?",
    choices = {
      { text = "It takes 70% of a core, and scales as usual", when = "run.scale_ups > 0 and run.replicas.max < 40" },
      { text = "It goes to its maximum, to be safe", when = "run.replicas.max == 40" },
      { text = "It does nothing", when = "run.scale_ups == 0" },
    },
  },
  show = { "samples", "load", "replicas", "metric" },
  outcome = "The shop ends with {run.replicas.final} pods, and {percent(run.failed / run.requests)} of the calls fail.",
  controls = {
    { label = "CPU request", path = "requests.cpu", values = { "null", "250m", "500m", 1 }, start = "null" },
  },
  steps = {
    {
      title = "No CPU request",
      text = [[
        Without a request there is nothing to take 70% of. The HPA shows <unknown> and leaves the shop at
        {run.replicas.final} pods. kubectl describe hpa gives the cause under FailedGetResourceMetric.

        Once the pods' queues are longer than the 5 seconds that callers wait, every answer comes too late. In all,
        {percent(run.failed / run.requests)} of the calls fail.
      ]],
      claims = {
        'run.max("hpa_sees") == nil',
        "run.scale_ups == 0",
        'run.max("p95_s", "10m") == nil and run.min("failed_rps", "10m") > 0',
        'run.count("FailedGetResourceMetric") > 0',
      },
    },
    {
      name = "mended",
      title = "With a request",
      set = { ["requests.cpu"] = "500m" },
      text = [[
        With a request of 500m, half a core, the HPA has a percentage. It follows the traffic up to {run.replicas.max}
        pods, and no call fails.
      ]],
      claims = { "run.scale_ups > 0", "run.failed == 0" },
    },
    {
      title = "With a request, but no metrics",
      set = { ["requests.cpu"] = "500m" },
      events = { { at = "2m", metrics_outage = "8m" } },
      text = [[
        The HPA gets its metrics from metrics-server, which here is down from 2m to 10m. The HPA shows <unknown> again
        and holds still. It first adds pods at {time(run.event("SuccessfulRescale"))} instead of
        {time(mended.event("SuccessfulRescale"))}, and {percent(run.failed / run.requests)} of the calls fail.
      ]],
      claims = { 'run.at("hpa_sees", "6m") == nil', 'run.event("SuccessfulRescale") >= 600', "run.failed > 100" },
    },
  },
  takeaway = [[
    <unknown> means that the HPA has no metric to scale on. Check that every container in the pod has a request,
    helper containers (sidecars) too, and that kubectl top pods shows values.
  ]],
  try = {
    { text = "Set only a limit. Kubernetes copies it to the request.", set = { "limits.cpu=500m" } },
  },
}
