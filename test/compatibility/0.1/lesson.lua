return {
  title = "A lower target",
  question = "What does spare room in every pod buy?",
  manifests = [[
apiVersion: apps/v1
kind: Deployment
metadata: { name: shop }
spec:
  selector: { matchLabels: { app: shop } }
  template:
    metadata: { labels: { app: shop } }
    spec:
      containers: [{ name: app, image: "shop:1.4", resources: { requests: { cpu: 500m }, limits: { cpu: 1 } } }]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: { name: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  maxReplicas: 20
  targetCPUUtilizationPercentage: 70
]],
  scenario = {
    duration = "15m",
    apps = { shop = { load = curve.step { from = 100, to = 400, at = "2m" }, cpu_per_request = "8ms" } },
  },
  steps = {
    { name = "usual", title = "A target of 70%", text = "The p95 is {duration(run.latency_s.p95)}." },
    {
      title = "A target of 40%",
      set = { ["hpa.target"] = 40 },
      text = "It costs {money(run.cost - usual.cost)} more.",
      claims = { "run.cost > usual.cost" },
    },
  },
  try = { { text = "Allow fewer pods.", set = { "hpa.maxReplicas=4" } } },
}
