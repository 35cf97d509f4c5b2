return {
  title = "Waiting for a node",
  question = "The HPA asked for pods a minute ago. Why are they still Pending?",
  intro = [[
    Pods run on machines, called nodes. Here a node fits three pods, and the shop starts with one full node. A
    pod that fits nowhere is Pending until the Cluster Autoscaler has added a node, which takes two minutes to boot.
    At 3m the traffic jumps.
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
            requests: { cpu: 1, memory: 1Gi }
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
  maxReplicas: 40
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
]],
  scenario = {
    duration = "15m",
    apps = {
      shop = {
        load = curve.step { from = 200, to = 400, at = "3m" },
        cpu_per_request = "10ms",
        cores = 1,
        timeout = "5s",
        image_pull = "15s",
        startup = "10s",
      },
    },
    cluster = {
      autoscaler = "cluster-autoscaler",
      pools = { { name = "general", cpu = "3900m", memory = "14Gi", price = 0.19, min = 1, max = 12, boot = "2m" } },
    },
  },
  guess = {
    question = "A pod needs 25 seconds to download and start. How long after the jump does a new one serve?",
    choices = {
      { text = "Under a minute", when = 'run.first("ready", 4) - 180 < 60' },
      { text = "About two minutes", when = 'math.abs(run.first("ready", 4) - 180 - 105) <= 45' },
      { text = "About three minutes", when = 'run.first("ready", 4) - 180 > 150' },
    },
  },
  show = { "lag", "load", "replicas", "latency", "nodes" },
  zoom = { "2m30s", "11m" },
  outcome = [[
    The first new pod serves after {duration(run.first("ready", 4) - 180)}, and {run.failed} requests fail. The nodes
    cost {money(run.summary.cost)}.
  ]],
  steps = {
    {
      name = "full",
      title = "No spare capacity",
      controls = {
        {
          label = "A node boots in",
          path = "cluster.pools[0].boot",
          values = { "30s", "1m", "2m", "4m" },
          start = "2m",
        },
      },
      text = [[
        The HPA asks for more pods {duration(run.first("replicas", 4) - 180)} after the jump, but they have nowhere to
        run. The second node is ready after {duration(run.first("nodes", 2) - 180)}. It still has to download the app
        and start it, so the first new pod serves after {duration(run.first("ready", 4) - 180)}.

        Callers wait 5 seconds. The old pods have a long queue by then, and new pods take none of it over, so
        failures go on until {time(run.first_below("failed_rps", 1, run.first("ready", 4)))}. In all, {run.failed}
        requests fail.
      ]],
      claims = {
        'run.max("pending") > 0',
        'run.finding("node-wait") ~= nil',
        'run.first("ready", 4) > run.first("nodes", 2)',
        'run.first_below("failed_rps", 1, run.first("ready", 4)) > run.first("ready", 4) + 60',
      },
    },
    {
      title = "Spare nodes",
      controls = { { label = "Nodes, at least", path = "cluster.pools[0].min", values = { 1, 2, 3, 4 } } },
      set = { ["cluster.pools[0].min"] = 3 },
      text = [[
        With three nodes from the start, the first new pod serves after {duration(run.first("ready", 4) - 180)}, and
        {percent(1 - run.failed / full.failed)} fewer requests fail. The nodes cost
        {percent(run.summary.cost / full.summary.cost - 1)} more. Each of the three runs a pod already, so it has the
        app's image too. A fourth would be empty, and a pod that lands there would first have to download it.
      ]],
      claims = {
        'run.first("ready", 4) < full.first("ready", 4) - 100',
        "run.failed < full.failed / 2",
        "run.summary.cost > full.summary.cost",
      },
    },
  },
  takeaway = [[
    Two autoscalers work one after the other: the HPA adds pods, and only then are nodes added for them. Their waits
    add up. To skip the second wait, pay for capacity before you need it.
  ]],
  try = {
    { text = "Let nodes boot in 30 seconds.", set = { "cluster.pools[0].boot=30s" } },
    { text = "Keep headroom inside the pods instead.", set = { "hpa.target=45" } },
  },
}
