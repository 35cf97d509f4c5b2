local WINDOW = "hpa.behavior.scaleUp.stabilizationWindowSeconds"

return {
  title = "Myth: the HPA averages over time",
  question = "Does the HPA overlook a short burst if the last five minutes were quiet?",
  intro = [[
    The HPA aims for 70% CPU. The shop runs well below that, but for one burst of 40 seconds at 5m.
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
  minReplicas: 4
  maxReplicas: 40
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "15m",
    apps = {
      shop = {
        load = curve.spike { base = 40, peak = 130, at = "5m", hold = "40s" },
        arrivals = "even",
        cpu_per_request = dist.fixed("20ms"),
      },
    },
  },
  guess = {
    question = "The five-minute average stays under the target. Does the HPA add pods?",
    choices = {
      { text = "No, the burst is averaged away", when = "run.scale_ups == 0" },
      { text = "Yes", when = "run.scale_ups > 0" },
    },
  },
  show = { "samples", "load", "replicas", "metric" },
  zoom = { "4m30s", "8m" },
  outcome = 'The HPA sees up to {percent(run.max("hpa_sees"))}, and the shop has at most {run.replicas.max} pods.',
  steps = {
    {
      name = "usual",
      title = "One short burst",
      controls = {
        {
          label = "Scrape every",
          path = "control.scrape_period",
          values = { 15, 30, 60, 120 },
          start = 15,
          unit = "s",
        },
      },
      text = [[
        Over the five minutes that end with the burst, CPU use averages
        {percent(run.mean("utilization", "40s", "5m40s"))}: below the target. Yet the HPA sees
        {percent(run.max("hpa_sees"))} and goes from {run.at("replicas", 0)} to {run.replicas.max} pods. It averages
        over the pods, and takes only the latest reading of each, which covers some seconds.
      ]],
      claims = { 'run.mean("utilization", "40s", "5m40s") < 0.7', 'run.max("hpa_sees") > 1', "run.replicas.max > 4" },
    },
    {
      title = "With a scale-up window",
      controls = { { label = "Scale-up window", path = WINDOW, values = { 0, 15, 30, 60, 120 }, unit = "s" } },
      set = { ["hpa.behavior.scaleUp.stabilizationWindowSeconds"] = 120 },
      text = [[
        A scale-up stabilization window of two minutes makes the HPA act on the lowest number of pods that it wanted
        in that time. It still sees {percent(run.max("hpa_sees"))}, but stays at {run.replicas.max} pods.
      ]],
      claims = { 'run.max("hpa_sees") > 1', "run.scale_ups == 0" },
    },
  },
  takeaway = [[
    The HPA keeps no running average. A scale-up window makes it overlook bursts, and delays every real scale-up by as
    long.
  ]],
  try = {
    { text = "Collect metrics once a minute, which smooths the burst.", set = { "control.scrape_period=60s" } },
  },
}
