local DOWN = "hpa.behavior.scaleDown."

return {
  title = "Myth: the HPA scales down gradually",
  question = "When the traffic goes, do the pods leave a few at a time?",
  intro = [[
    The HPA has its default settings. At 2m the traffic drops to a tenth.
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
    duration = "25m",
    apps = {
      shop = {
        load = curve.step { from = 340, to = 34, at = "2m" },
        arrivals = "even",
        cpu_per_request = dist.fixed("20ms"),
        start = 20,
      },
    },
  },
  guess = {
    question = "Two pods would do, and there are twenty. How do the other eighteen leave?",
    choices = {
      { text = "Right away", when = 'run.at("replicas", "4m") == 2' },
      { text = "A few each minute", when = "run.scale_downs > 4" },
      {
        text = "After five minutes, almost all at once",
        when = 'run.at("replicas", "6m") == 20 and run.scale_downs <= 4',
      },
    },
  },
  show = { "surplus", "load", "replicas" },
  outcome = [[
    The first pod leaves {duration(run.first_below("replicas", 20) - 120)} after the drop, and the last after
    {duration(run.first_below("replicas", run.replicas.final + 1) - 120)}.
  ]],
  steps = {
    {
      name = "usual",
      title = "The defaults",
      zoom = { "1m", "14m" },
      controls = {
        {
          label = "Window",
          path = DOWN .. "stabilizationWindowSeconds",
          values = { 0, 60, 300, 600 },
          start = 300,
          unit = "s",
        },
      },
      text = [[
        For {duration(run.first_below("replicas", 20) - 120)} nothing happens: the HPA waits out its stabilization
        window. Then it goes from {run.at("replicas", 0)} to {run.replicas.final} pods within
        {duration(run.first_below("replicas", run.replicas.final + 1) - run.first_below("replicas", 20))}. It was
        late, not gradual.
      ]],
      claims = {
        'run.first_below("replicas", 20) - 120 >= 285',
        'run.first_below("replicas", 3) - run.first_below("replicas", 20) <= 45',
      },
    },
    {
      title = "With a scale-down policy",
      controls = {
        { label = "Pods a minute", path = DOWN .. "policies[0].value", values = { 1, 2, 4, 8 }, start = 2 },
      },
      set = { ["hpa.behavior.scaleDown.policies"] = { { type = "Pods", value = 2, periodSeconds = 60 } } },
      text = [[
        A policy allows it to remove two pods a minute. Now the same way down takes {run.scale_downs} steps and
        {duration(run.first_below("replicas", run.replicas.final + 1) - run.first_below("replicas", 20))}.
      ]],
      claims = { "run.scale_downs >= 9", "run.replicas.final == usual.replicas.final" },
    },
  },
  takeaway = [[
    By default the HPA may remove every spare pod at once. The window decides when a scale-down begins, and a policy
    how fast it goes.
  ]],
  try = {
    { text = "Take the window away.", set = { "hpa.behavior.scaleDown.stabilizationWindowSeconds=0" } },
  },
}
