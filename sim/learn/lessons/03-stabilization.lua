local WINDOW = "hpa.behavior.scaleDown.stabilizationWindowSeconds"

return {
  title = "Stabilization and flapping",
  question = "Traffic comes in waves. Should the pods follow each one?",
  intro = [[
    Traffic rises and falls every four minutes, and a new pod needs 45 seconds to start. Before the HPA removes pods,
    it looks back over its stabilization window and keeps the highest number that it wanted in that time.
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
    duration = "30m",
    apps = {
      shop = {
        load = curve.sine { low = 100, high = 500, period = "4m" },
        cpu_per_request = "10ms",
        cores = 1,
        timeout = "5s",
        startup = "45s",
      },
    },
  },
  guess = {
    question = "Without a window, the HPA removes pods as soon as it can. What comes of that?",
    choices = {
      { text = "It saves money, and nobody notices", when = "run.failed == 0" },
      { text = "Requests fail in the first wave only", when = 'run.failed > 0 and run.max("failed_rps", "5m") == 0' },
      { text = "Requests fail in wave after wave", when = 'run.max("failed_rps", "5m") > 0' },
    },
  },
  show = { "load", "replicas", "latency" },
  outcome = [[
    Scale-downs: {run.scale_downs}. Pod-hours: {number(run.pod_hours)}. {percent(run.failed / run.requests)} of the
    requests fail.
  ]],
  steps = {
    {
      name = "chasing",
      title = "No window",
      controls = {
        { label = "App's start-up", path = "app.startup", values = { "0s", "15s", "45s", "90s" }, start = "45s" },
      },
      set = { ["hpa.behavior.scaleDown.stabilizationWindowSeconds"] = 0 },
      text = [[
        The HPA chases every wave: it scales up {run.scale_ups} times and down {run.scale_downs} times. That is
        flapping. Pods are removed just before they are needed, and their replacements come late. So wave after wave,
        requests queue for longer than the 5 seconds that callers wait, and {percent(run.failed / run.requests)} of
        them fail.
      ]],
      claims = {
        'run.finding("flapping") ~= nil',
        'run.max("failed_rps", "10m", "20m") > 0 and run.max("failed_rps", "20m") > 0',
        "run.failed_by.timed_out == run.failed",
      },
    },
    {
      title = "The default window of five minutes",
      controls = {
        { label = "Window", path = WINDOW, values = { 0, 60, 120, 180, 240, 300 }, start = 300, unit = "s" },
      },
      text = [[
        The window always holds the last peak, so the pods stay for the next one. Scale-downs fall from
        {chasing.scale_downs} to {run.scale_downs}, and no request fails after the first wave. The price is
        {percent(run.pod_hours / chasing.pod_hours - 1)} more pod time.
      ]],
      claims = {
        "run.scale_downs < chasing.scale_downs / 4",
        'run.max("failed_rps", "4m") == 0',
        "run.pod_hours > chasing.pod_hours",
      },
    },
  },
  takeaway = [[
    Make the scale-down window longer than the gaps between your peaks. You pay for idle pods in the gaps, and have
    them ready when the traffic returns.
  ]],
  try = {
    {
      text = "Use a window that is shorter than a wave.",
      set = { "hpa.behavior.scaleDown.stabilizationWindowSeconds=60" },
    },
    { text = "Let pods start at once. Does flapping still hurt?", set = { "app.startup=0" } },
  },
}
