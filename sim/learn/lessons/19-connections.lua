return {
  title = "Running out of connections",
  question = "The HPA added pods, and then the errors began. How can more pods make it worse?",
  intro = [[
    Each pod opens a pool of 20 connections to a database, which accepts 100 in all (max_connections). A request makes
    one query of 5ms. From 2m the traffic slowly doubles, and the HPA may go up to 20 pods.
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
            requests: { cpu: 1, memory: 256Mi }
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
  minReplicas: 3
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "15m",
    apps = {
      shop = {
        load = curve.ramp { from = 110, to = 220, at = "2m", over = "8m" },
        cpu_per_request = "20ms",
        cores = 1,
        startup = "10s",
        timeout = "5s",
        calls = { { to = "db", pool = 20 } },
      },
    },
    dependencies = { db = { time = "5ms", concurrency = 16, max_connections = 100 } },
  },
  guess = {
    question = "The database has time to spare. What happens when the HPA adds a sixth pod?",
    choices = {
      { text = "It shares the load, as the others do", when = "run.replicas.max >= 6 and run.failed == 0" },
      { text = "It never gets ready", when = 'run.max("ready") < 6' },
      { text = "It gets its share of the requests, and fails them", when = 'run.max("ready") >= 6 and run.failed > 0' },
    },
  },
  show = { "load", "replicas", "failed", "connections" },
  zoom = { "6m", "15m" },
  outcome = [[
    The shop ends with {run.replicas.final} pods. By then
    {percent(run.mean("failed_rps", "13m") / run.mean("rps", "13m"))} of the requests fail.
  ]],
  steps = {
    {
      name = "large",
      title = "A pool of 20",
      controls = {
        {
          label = "max_connections",
          path = "dependencies.db.max_connections",
          values = { 80, 100, 120, 160 },
          start = 100,
        },
      },
      text = [[
        Five pods take all the connections, and no request fails. The sixth is ready at {time(run.first("ready", 6))}.
        It gets no connection, but its probe does not ask the database, so it takes its share of the requests and fails
        them. With {run.replicas.final} pods at the end,
        {percent(run.mean("failed_rps", "13m") / run.mean("rps", "13m"))} of the requests fail.
      ]],
      claims = {
        'run.max("failed_rps", 0, run.first("ready", 6) - 10) == 0',
        'run.finding("connections-exhausted") ~= nil',
        'run.min("failed_rps", run.first("ready", 6) + 10) > 0',
      },
    },
    {
      name = "capped",
      title = "At most five pods",
      controls = { { label = "Pods, at most", path = "hpa.maxReplicas", values = { 4, 5, 6, 20 } } },
      set = { ["hpa.maxReplicas"] = 5 },
      text = [[
        With fewer pods, {run.failed} requests fail. But the five end at {percent(run.mean("utilization", "13m"))} CPU,
        with a p95 latency of {duration(run.mean("p95_s", "13m"))}, and have no room to grow. The extra pods of a
        rolling update would find no connections either.
      ]],
      claims = { "run.failed < large.failed / 100", 'run.mean("utilization", "13m") > 0.8' },
    },
    {
      title = "A pool of 4",
      controls = { { label = "A pod's pool", path = "app.calls[0].pool", values = { 4, 10, 15, 20 } } },
      set = { ["app.calls[0].pool"] = 4 },
      text = [[
        The large pools stood idle: a pod that makes {number(run.mean("rps", "13m") / run.replicas.final)} queries a
        second, of 5ms each, needs less than one connection on average. With 4 each, 25 pods fit. The HPA goes to
        {run.replicas.final}, p95 ends at {duration(run.mean("p95_s", "13m"))}, and {run.failed} requests fail.
      ]],
      claims = {
        "run.failed == 0",
        "run.replicas.final > 5",
        'run.mean("rps", "13m") / run.replicas.final * 0.005 < 1',
        'run.mean("p95_s", "13m") < capped.mean("p95_s", "13m")',
      },
    },
  },
  takeaway = [[
    The HPA multiplies whatever a pod holds. Keep the pool times maxReplicas, plus the pods of a rolling update, under
    max_connections, summed over all services that share the database. A pooler such as PgBouncer lets many pods share
    few connections.
  ]],
  try = {
    { text = "Let the database accept more.", set = { "dependencies.db.max_connections=500" } },
    { text = "Slow the database down, until no number of pods helps.", set = { "dependencies.db.time=80ms" } },
  },
}
