local PROBE = "deployment.template.spec.containers[0].readinessProbe."

return {
  title = "Where the lag comes from",
  question = "Traffic doubles in a second. How long until the new pods serve it?",
  intro = [[
    A shop runs as several copies, called pods. A HorizontalPodAutoscaler (HPA) adds pods when their CPU use is above a
    target, here 70% of the CPU that each pod requests. The app needs 20 seconds to start, and a pod gets traffic only
    once its readiness probe, a health check, has passed. At 2m the traffic doubles.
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
            limits: { cpu: 600m, memory: 256Mi }
          readinessProbe:
            tcpSocket: { port: 8080 }
            initialDelaySeconds: 60
            periodSeconds: 5
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "10m",
    apps = {
      shop = { load = curve.step { from = 165, to = 330, at = "2m" }, cpu_per_request = "8ms", startup = "20s" },
    },
    -- Half a period apart, as they are on average.
    control = { scrape_phase = 12, sync_phase = 4 },
  },
  guess = {
    question = "The app starts in 20 seconds. How long after the jump is the first new pod ready?",
    choices = {
      { text = "About 20 seconds", when = 'run.first("ready", 5) - 120 < 35' },
      { text = "About 45 seconds", when = 'math.abs(run.first("ready", 5) - 120 - 50) <= 15' },
      { text = "Well over a minute", when = 'run.first("ready", 5) - 120 > 65' },
    },
  },
  show = { "samples", "lag", "load", "replicas", "metric", "latency" },
  zoom = { "1m30s", "6m" },
  outcome = [[
    The HPA asks for more after {duration(run.first("replicas", run.at("replicas", 0) + 1) - 120)}, and the first
    new pod is ready after {duration(run.first("ready", run.at("ready", 0) + 1) - 120)}. The p95 peaks at
    {duration(run.max("p95_s"))}.
  ]],
  steps = {
    {
      name = "usual",
      title = "As it is written",
      controls = {
        { label = "Scrape every", path = "control.scrape_period", values = { 15, 30, 60 }, start = 15, unit = "s" },
        { label = "HPA syncs every", path = "control.sync_period", values = { 5, 15, 30, 60 }, start = 15, unit = "s" },
      },
      waterfall = true,
      text = [[
        The shop has {run.at("ready", 0)} pods when the traffic doubles. The HPA asks for more only
        {duration(run.first("replicas", run.at("replicas", 0) + 1) - 120)} later: CPU use has to be measured, collected
        and then read by the HPA, and each of those runs on a timer of its own.

        The first new pod is ready {duration(run.first("ready", run.at("ready", 0) + 1) - 120)} after the jump. Until
        then the old pods carry it all, and the p95, the time within which 95% of requests are answered, reaches
        {duration(run.max("p95_s"))}, against {duration(run.mean("p95_s", 0, "2m"))} before.

        One round is not enough. A pod cannot use more CPU than its limit, so the HPA sees only part of the demand, and
        asks again later. The bars add up the waits until enough pods were ready to carry the traffic
        near the target. The queues then still have to drain, so the slow answers outlast the lag.
      ]],
      claims = {
        'run.first("replicas", run.at("replicas", 0) + 1) > 120',
        'run.max("p95_s") > 5 * run.mean("p95_s", 0, 120)',
        'run.at("p95_s", run.lag.start_s + run.lag.total_s + 5) > 1',
        "run.lag.stages.probe > run.lag.stages.metrics",
        'run.scale_ups > 1 and run.finding("throttled")',
      },
    },
    {
      name = "probed",
      title = "Without the probe's delay",
      controls = {
        { label = "Probe's delay", path = PROBE .. "initialDelaySeconds", values = { 0, 30, 60, 90 }, unit = "s" },
        { label = "App's start-up", path = "app.startup", values = { "5s", "20s", "45s", "90s" }, start = "20s" },
      },
      set = { ["deployment.template.spec.containers[0].readinessProbe.initialDelaySeconds"] = 0 },
      text = [[
        The manifest made the probe wait a minute for an app that starts in 20 seconds. Without that wait the first new
        pod is ready {duration(run.first("ready", run.at("ready", 0) + 1) - 120)} after the jump. The HPA is no
        faster than before.
      ]],
      claims = {
        'run.first("ready", run.at("ready", 0) + 1) < usual.first("ready", usual.at("ready", 0) + 1)',
        'run.first("replicas", run.at("replicas", 0) + 1) == usual.first("replicas", usual.at("replicas", 0) + 1)',
        "run.lag.total_s < usual.lag.total_s - 30",
      },
    },
    {
      title = "With headroom",
      controls = { { label = "CPU target", path = "hpa.target", values = { 35, 45, 50, 55, 60, 70, 80 }, unit = "%" } },
      set = { ["hpa.target"] = 45 },
      text = [[
        With a target of 45% the shop already has {run.at("ready", 0)} pods, and they can carry the jump while the new
        ones start. The lag is still there, as the HPA needs as long to get back to its target. But it no longer hurts:
        the p95 peaks at {duration(run.max("p95_s"))}. The price is
        {percent(run.pod_hours / usual.pod_hours - 1)} more pod time.
      ]],
      claims = { 'run.max("capacity_rps", 0, 120) > 330', "run.lag.total_s > 60", "run.pod_hours > usual.pod_hours" },
    },
  },
  takeaway = [[
    The lag is a sum of waits: for the metrics, for the HPA's next sync, for the app and for its probe. You can shorten
    each, but never to nothing. A jump that is faster than their sum has to be carried by pods that are already there.
  ]],
  try = {
    { text = "Let the app take two minutes to start.", set = { "app.startup=2m" } },
    {
      text = "Probe by HTTP instead of TCP. Such a probe waits behind requests, so overloaded pods fail it.",
      set = {
        "deployment.template.spec.containers[0].readinessProbe.tcpSocket=null",
        "deployment.template.spec.containers[0].readinessProbe.httpGet.port=8080",
      },
    },
    { text = "Keep enough pods for the peak.", set = { "hpa.minReplicas=8" } },
  },
}
