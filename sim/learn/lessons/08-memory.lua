return {
  title = "Scaling on memory",
  question = "The rush is over. Why does an HPA on memory keep all its pods?",
  intro = [[
    The HPA assumes that each pod uses less when there is less to do. Many apps keep the memory that they once needed.
    This one does, and its HPA aims for 70% of the memory that a pod requests. A rush lasts from 3m to 10m.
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
            requests: { cpu: 500m, memory: 512Mi }
          readinessProbe:
            httpGet: { path: /ready, port: 8080 }
            periodSeconds: 1
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: memory, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "30m",
    apps = {
      shop = {
        load = curve.spike { base = 40, peak = 400, at = "3m", rise = "1m", hold = "6m" },
        cpu_per_request = "4ms",
        wait_per_request = dist.fixed("400ms"),
        memory = { base = "280Mi", per_request = "3Mi", release = "never" },
        start = 2,
      },
    },
  },
  guess = {
    question = "How many of the added pods are left twenty minutes after the rush?",
    choices = {
      { text = "None", when = "run.replicas.final == 2" },
      { text = "Some", when = "run.replicas.final > 2 and run.replicas.final < run.replicas.max" },
      { text = "All", when = "run.replicas.final > 2 and run.replicas.final == run.replicas.max" },
    },
  },
  show = { "load", "replicas", "metric", "cpu" },
  outcome = "The shop goes up to {run.replicas.max} pods, and ends with {run.replicas.final}.",
  steps = {
    {
      name = "kept",
      title = "An app that keeps its memory",
      controls = {
        {
          label = "Memory is freed after",
          path = "app.memory.release",
          values = { "30s", "5m", "never" },
          start = "never",
        },
        {
          label = "An idle pod uses",
          path = "app.memory.base",
          values = { "150Mi", "280Mi", "420Mi" },
          start = "280Mi",
        },
      },
      text = [[
        The rush takes the shop from {run.at("replicas", 0)} to {run.replicas.max} pods. Long after it, the HPA still
        sees {percent(run.at("hpa_sees", "29m"))} and keeps {run.replicas.final} pods, although they use only
        {percent(run.at("utilization", "29m"))} of their CPU.
      ]],
      claims = {
        "run.replicas.max > 2",
        "run.replicas.final == run.replicas.max",
        'run.at("utilization", "29m") < 0.2',
      },
    },
    {
      title = "The same app, scaled on CPU",
      show = { "load", "replicas", "metric", "memory" },
      controls = { { label = "Scale on", path = "hpa.metrics[0].resource.name", values = { "memory", "cpu" } } },
      set = { ["hpa.metrics[0].resource.name"] = "cpu" },
      text = [[
        CPU use falls as soon as the work does. The shop goes up to {run.replicas.max} pods and back to
        {run.replicas.final}, and no request fails.
      ]],
      claims = { "run.replicas.max > 2", "run.replicas.final == 2", "run.failed == 0" },
    },
  },
  takeaway = [[
    Scale on something that rises with the traffic, falls with it, and falls when pods are added. Memory seldom does
    all three. Give each pod enough memory for a rush instead.
  ]],
  try = {
    { text = "Let the app give memory back.", set = { "app.memory.release=30s" } },
    { text = "Make an idle pod use more than the target.", set = { "app.memory.base=420Mi" } },
  },
}
