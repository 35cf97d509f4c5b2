local TOLERANCES = { 0.02, 0.05, 0.1, 0.15 }
local UP = { label = "Tolerance up", path = "hpa.behavior.scaleUp.tolerance", values = TOLERANCES, start = 0.1 }
local DOWN = { label = "Tolerance down", path = "hpa.behavior.scaleDown.tolerance", values = TOLERANCES, start = 0.1 }

return {
  title = "Tolerance is relative, and per direction",
  question = "CPU use is above the target. Why does the HPA add no pods?",
  intro = [[
    The HPA divides the CPU use that it sees by its target, here 70%, and multiplies the number of pods by that ratio.
    But it does nothing while the ratio is close to 1. How close is the tolerance: by default 0.1, a tenth of the
    target either way. Here the traffic rises a little at 3m, and at 10m falls a little below where it began.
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
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "20m",
    apps = {
      shop = {
        load = curve.steps { { 0, 350 }, { "3m", 377 }, { "10m", 322 } },
        arrivals = "even",
        cpu_per_request = dist.fixed("20ms"),
        start = 20,
      },
    },
  },
  guess = {
    question = "The target is 70%, and the rise takes CPU use to about 75%. What does the HPA do?",
    choices = {
      { text = "It adds pods at once", when = 'run.at("replicas", "4m") > 20' },
      { text = "It adds pods after some minutes", when = 'run.at("replicas", "4m") == 20 and run.scale_ups > 0' },
      { text = "Nothing, however long it lasts", when = "run.scale_ups == 0" },
    },
  },
  show = { "load", "replicas", "metric" },
  outcome = [[
    The shop has {run.at("replicas", 0)} pods at first, {run.at("replicas", "9m")} after the rise, and
    {run.replicas.final} after the fall.
  ]],
  steps = {
    {
      name = "usual",
      title = "The default tolerance",
      controls = { { label = "Tolerance", path = "control.tolerance", values = TOLERANCES, start = 0.1 } },
      text = [[
        After the rise the HPA sees {percent(run.at("hpa_sees", "9m"))}, a ratio of
        {number(run.at("hpa_sees", "9m") / 0.7)}. After the fall it sees {percent(run.at("hpa_sees", "19m"))}, a ratio
        of {number(run.at("hpa_sees", "19m") / 0.7)}. Both are within 0.1 of 1, so the shop keeps its
        {run.replicas.final} pods throughout.
      ]],
      claims = {
        'run.at("hpa_sees", "9m") > 0.7',
        'run.at("hpa_sees", "19m") < 0.7',
        "run.replicas.min == run.replicas.max",
      },
    },
    {
      title = "A tolerance of 0.05 upwards",
      controls = { UP, DOWN },
      set = { ["hpa.behavior.scaleUp.tolerance"] = 0.05 },
      text = [[
        Now the same rise is enough: the HPA goes from {run.at("replicas", 0)} to {run.replicas.max} pods. The
        tolerance downwards is still 0.1. But with those extra pods the fall is enough to leave the band: CPU use
        drops to {percent(run.min("hpa_sees", "10m"))}.
      ]],
      claims = { "run.replicas.max > usual.replicas.max", 'run.min("hpa_sees", "10m") < 0.63', "run.scale_downs > 0" },
    },
    {
      title = "A tolerance of 0.05 downwards",
      controls = { UP, DOWN },
      set = { ["hpa.behavior.scaleDown.tolerance"] = 0.05 },
      text = [[
        The rise is ignored again, but the fall counts: the shop ends with {run.replicas.final} pods.
      ]],
      claims = { "run.scale_ups == 0", "run.replicas.final < usual.replicas.final" },
    },
  },
  takeaway = [[
    A target is really a band, and the band's width is a share of the target. Each direction can have its own
    tolerance. That needs the HPAConfigurableTolerance feature, which came with Kubernetes 1.33; without it, one
    tolerance holds for the whole cluster.
  ]],
  try = {
    { text = "Add a little more traffic, and leave the band.", set = { "app.load_scale=1.05" } },
    { text = "Take a little traffic away.", set = { "app.load_scale=0.95" } },
  },
}
