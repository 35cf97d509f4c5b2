-- Each pod gets some 30 requests at once. The odd interval lets them meet the kernel's periods at every phase.
local PAGE_LOADS = curve.every { period = "1030ms", count = 60 }

return {
  title = "CPU throttling",
  question = "A pod uses 30% of its CPU limit. Why is it slow?",
  intro = [[
    A CPU limit is not a speed. The kernel cuts time into periods of 100ms, and gives the container a quota of CPU time
    in each: 20ms for a limit of 200m. The container runs at full speed until the quota is spent. Then it is throttled:
    all its threads stop until the next period. Quota that it did not use is not kept.

    Each of this shop's two pods has that limit, and gets about one request a second. A request needs 60ms of
    CPU.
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
            requests: { cpu: 200m, memory: 256Mi }
            limits: { cpu: 200m }
          readinessProbe:
            httpGet: { path: /ready, port: 8080 }
            periodSeconds: 5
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
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "10m",
    apps = { shop = { runtime = "jvm", load = 2, cpu_per_request = dist.fixed("60ms") } },
  },
  guess = {
    question = "A request needs 60ms of CPU, and the pod is mostly idle. How long does it usually take?",
    choices = {
      { text = "60ms", when = "run.latency_s.p50 < 0.08" },
      { text = "About 100ms", when = "run.latency_s.p50 >= 0.08 and run.latency_s.p50 < 0.15" },
      { text = "About three times as long", when = "run.latency_s.p50 >= 0.15" },
    },
  },
  show = { "cpu", "throttled", "latency" },
  zoom = { "1m", "3m" },
  outcome = [[
    The median request takes {duration(run.latency_s.p50)}. The pods are throttled in
    {percent(run.throttled_share or 0)} of their active periods.
  ]],
  steps = {
    {
      name = "tight",
      title = "A request that is longer than the quota",
      controls = {
        { label = "CPU limit", path = "limits.cpu", values = { "200m", "300m", "400m", "600m", 1 }, start = "200m" },
      },
      text = [[
        On average a pod uses {percent(run.mean("cpu_cores") / 2 / 0.2)} of its limit, so a dashboard shows spare
        capacity and the HPA adds nothing. But 60ms of work takes three quotas, with waits between them. The median
        request takes {duration(run.latency_s.p50)}, and the slowest twentieth (the p95) over
        {duration(run.latency_s.p95)}.

        The metric that shows it is the share of the pod's active periods in which it was throttled:
        {percent(run.throttled_share)}.
      ]],
      claims = {
        'math.abs(run.mean("cpu_cores") / 2 / 0.2 - 0.3) < 0.03',
        "run.scale_ups == 0",
        "run.latency_s.p50 > 3 * 0.06",
        'run.throttled_share > 0.3 and run.finding("throttled") ~= nil',
      },
    },
    {
      title = "Four times the pods",
      controls = { { label = "Pods", path = "hpa.minReplicas", values = { 2, 4, 8, 10 } } },
      set = { ["hpa.minReplicas"] = 8 },
      chart = false,
      text = [[
        Requests now seldom have to share a quota, so the p95 falls to {duration(run.latency_s.p95)}. But each still
        runs in one pod and needs its three quotas. The median is {duration(run.latency_s.p50)}, for four times the
        cost.
      ]],
      claims = { "run.latency_s.p95 < tight.latency_s.p95", "run.latency_s.p50 > 2.5 * 0.06" },
    },
    {
      title = "Two pods with a limit of one core",
      controls = { { label = "CPU limit", path = "limits.cpu", values = { "200m", "400m", "600m", 1, 2 } } },
      set = { ["limits.cpu"] = 1 },
      text = [[
        A request fits in a quota of 100ms. The median is {duration(run.latency_s.p50)}, the work alone, and the p95
        {duration(run.latency_s.p95)}. The pods do the same work and reserve the same CPU, so they cost the same.
      ]],
      claims = { "run.latency_s.p50 < 0.065", "run.throttled_share < 0.05", "run.cost == tight.cost" },
    },
    {
      name = "threads",
      title = "Threads that spend the quota early",
      controls = { { label = "Cores of the node", path = "app.cores", values = { 1, 2, 4, 16 } } },
      set = {
        ["requests.cpu"] = 1,
        ["limits.cpu"] = 1,
        ["app.load"] = PAGE_LOADS,
        ["app.cpu_per_request"] = dist.fixed("10ms"),
        ["app.cores"] = 16,
      },
      chart = false,
      text = [[
        Short requests are not safe either. These need 10ms each, but about once a second a pod gets some 30 of them
        together. That is {percent(run.mean("cpu_cores") / 2)} of its limit of one core. The app gives each a thread,
        and the node has 16 cores. All threads draw on the one quota, so they spend its 100ms in about 6ms, and stand
        still for the rest of the period. The median request takes {duration(run.latency_s.p50)}.
      ]],
      claims = { 'math.abs(run.mean("cpu_cores") / 2 - 0.3) < 0.03', "run.latency_s.p50 > 0.1" },
    },
    {
      title = "The same threads, with a limit of four cores",
      controls = { { label = "CPU limit", path = "limits.cpu", values = { 1, 2, 3, 4 } } },
      set = {
        ["requests.cpu"] = 1,
        ["limits.cpu"] = 4,
        ["app.load"] = PAGE_LOADS,
        ["app.cpu_per_request"] = dist.fixed("10ms"),
        ["app.cores"] = 16,
      },
      chart = false,
      text = [[
        Such a batch fits in a quota of 400ms, and the median is {duration(run.latency_s.p50)}. The pods borrow the
        node's idle cores for a moment. On a busy node they would get less, but still the CPU that they request.
      ]],
      claims = { "run.latency_s.p50 < threads.latency_s.p50 / 4", "run.cost == threads.cost" },
    },
  },
  takeaway = [[
    Average CPU use cannot show throttling, because the limit acts on each 100ms. Divide
    container_cpu_cfs_throttled_periods_total by container_cpu_cfs_periods_total instead. Size the CPU request for the
    average, and the limit for the bursts, or set none. More pods do not make a long request fit.
  ]],
  try = {
    { text = "Let a request need less than one quota.", set = { "app.cpu_per_request=10ms" } },
    { text = "Remove the limit of the first two steps.", set = { "limits.cpu=null" } },
    { text = "Only double it.", set = { "limits.cpu=400m" } },
  },
}
