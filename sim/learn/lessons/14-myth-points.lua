return {
  title = "Myth: a tolerance of 0.02 adds two points",
  question = "With a target of 20% and a tolerance of 0.02, does the HPA hold still up to 22%?",
  intro = [[
    The HPA ignores small differences from its target, and the tolerance says how small. This one aims for 20% CPU. At
    3m the traffic rises a little, and CPU use stays under 22%.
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
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 20 } }
  behavior:
    scaleUp: { tolerance: 0.02 }
]],
  scenario = {
    duration = "8m",
    apps = {
      shop = {
        load = curve.step { from = 500, to = 535, at = "3m" },
        arrivals = "even",
        cpu_per_request = dist.fixed("2ms"),
        start = 10,
      },
    },
  },
  guess = {
    question = "The target is 20%, the tolerance 0.02, and the HPA sees 21%. What does it do?",
    choices = {
      { text = "Nothing: 21% is under 22%", when = "run.scale_ups == 0" },
      { text = "It adds a pod", when = "run.scale_ups > 0" },
    },
  },
  show = { "replicas", "metric" },
  outcome = 'The HPA sees up to {percent(run.max("hpa_sees"))}, and the shop ends with {run.replicas.final} pods.',
  controls = {
    {
      label = "Tolerance up",
      path = "hpa.behavior.scaleUp.tolerance",
      values = { 0.02, 0.04, 0.06, 0.1 },
      start = 0.02,
    },
    { label = "Traffic", path = "app.load_scale", values = { 1, 1.05, 1.1 }, start = 1, unit = "×" },
  },
  steps = {
    {
      title = "A tolerance of 0.02",
      text = [[
        The HPA sees {percent(run.max("hpa_sees"))} and already goes from {run.at("replicas", 0)} to
        {run.replicas.max} pods. It compares a ratio: what it sees is {number(run.max("hpa_sees") / 0.2)} times the
        target, and the tolerance allows 1.02.
      ]],
      claims = { 'run.max("utilization") < 0.22', "run.scale_ups == 1" },
    },
    {
      title = "A tolerance of 0.1",
      set = { ["hpa.behavior.scaleUp.tolerance"] = 0.1 },
      text = [[
        Two points are a tenth of this target, so they take a tolerance of 0.1. Now the HPA sees
        {percent(run.max("hpa_sees"))} and stays at {run.replicas.max} pods.
      ]],
      claims = { 'run.max("hpa_sees") > 0.2 and run.max("hpa_sees") < 0.22', "run.scale_ups == 0" },
    },
  },
  takeaway = [[
    The HPA scales up above the target times (1 + tolerance). The tolerance is not added to the target.
  ]],
  try = {
    { text = "Add enough traffic to pass 22%.", set = { "app.load_scale=1.1" } },
  },
}
