local STARTUP = {
  label = "App's start-up",
  path = "app.startup",
  values = { "1s", "10s", "25s", "90s" },
  start = "10s",
}

return {
  title = "Scale to zero",
  question = "An idle service can run no pods at all. Who pays for that?",
  intro = [[
    A wiki scales to zero after five minutes without a request. A proxy in front of it holds the next request and
    starts a pod, whose app needs 10 seconds. Readers come at 2m and at 25m, for three minutes each time.
  ]],
  manifests = [[
apiVersion: apps/v1
kind: Deployment
metadata: { name: wiki }
spec:
  selector: { matchLabels: { app: wiki } }
  template:
    metadata: { labels: { app: wiki } }
    spec:
      containers:
        - name: wiki
          image: wiki:1.4
          resources:
            requests: { cpu: 500m, memory: 256Mi }
          readinessProbe:
            httpGet: { path: /ready, port: 8080 }
            periodSeconds: 1
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
]],
  scenario = {
    duration = "40m",
    apps = {
      wiki = {
        load = curve.spike { peak = 2, at = "2m", hold = "3m" } + curve.spike { peak = 2, at = "25m", hold = "3m" },
        arrivals = "even",
        startup = "10s",
        wake = { idle = "5m", hold = "60s" },
      },
    },
  },
  guess = {
    question = "What happens to the first reader's request, when there is no pod?",
    choices = {
      { text = "It fails", when = "run.failed > 0" },
      { text = "It waits for the pod to start", when = 'run.failed == 0 and run.max("p95_s") >= 10' },
      { text = "The proxy answers it at once", when = 'run.failed == 0 and run.max("p95_s") < 10' },
    },
  },
  show = { "replicas", "backlog", "latency" },
  outcome = [[
    The wiki has no pods for {duration(run.sleep.asleep_s)}. Its slowest activation takes
    {duration(run.sleep.slowest_wake.total_s)}, and {run.failed} requests fail.
  ]],
  steps = {
    {
      name = "sleepy",
      title = "At zero between visits",
      zoom = { "1m45s", "3m" },
      controls = { STARTUP },
      text = [[
        The wiki has no pods for {duration(run.sleep.asleep_s)} of the {duration(run.summary.duration_s)}, and activates
        {run.wakes} times. No request fails, but the first reader waits for the whole start:
        {duration(run.sleep.slowest_wake.total_s)}.
      ]],
      claims = { "run.wakes == 2", "run.failed == 0", "run.sleep.slowest_wake.total_s >= 10" },
    },
    {
      title = "Running for half an hour after a visit",
      controls = { { label = "Idle time", path = "app.wake.idle", values = { "1m", "5m", "15m", "30m" } } },
      set = { ["app.wake.idle"] = "30m" },
      text = [[
        The second visit finds the pod still running, so only the first has to wait. That takes
        {percent(run.pod_hours / sleepy.pod_hours - 1)} more pod time.
      ]],
      claims = { "run.wakes == 1", "run.pod_hours > sleepy.pod_hours" },
    },
    {
      title = "An app that needs 90 seconds to start",
      zoom = { "1m45s", "5m" },
      controls = { STARTUP },
      set = { ["app.startup"] = "90s" },
      text = [[
        Activation now takes {duration(run.sleep.slowest_wake.total_s)}. The proxy would hold a request for a minute,
        but the readers give up after 30 seconds. So {run.failed} requests fail.
      ]],
      claims = { "run.sleep.slowest_wake.total_s > 60", "run.failed > 0", 'run.max("p95_s") <= 30' },
    },
  },
  takeaway = [[
    Zero pods save money, and the first visitor pays in waiting. It suits apps that start quickly and are idle for
    long. An HPA on CPU cannot do it alone: with no pod there is no CPU use to measure, so something else has to
    notice the traffic.
  ]],
  try = {
    { text = "Start in one second.", set = { "app.startup=1s" } },
    { text = "Let the proxy and the readers wait for longer.", set = { "app.wake.hold=2m", "app.timeout=2m" } },
  },
}
