local LIMIT = { label = "CPU limit", path = "limits.cpu", values = { "500m", "600m", "800m", 1, 2 }, start = "600m" }

return {
  title = "Requests against limits",
  question = "A pod has a CPU request and a CPU limit. Which one does the HPA use?",
  intro = [[
    The request is the CPU that is reserved for a pod: here 500m, which is half a core. The limit is the most that it
    may use, here 600m: after 60ms of CPU in any period of 100ms it is throttled, or stopped until the next period. The
    HPA's target is 70%. At 3m the traffic jumps.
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
            limits: { cpu: 600m }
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
    duration = "12m",
    apps = {
      shop = {
        load = curve.step { from = 130, to = 330, at = "3m" },
        cpu_per_request = "10ms",
        cores = 2,
        startup = "20s",
        timeout = "5s",
      },
    },
  },
  guess = {
    question = "The pods run flat out, at their limit. What does the HPA see?",
    choices = {
      { text = "100%, of the limit", when = 'run.max("hpa_sees") <= 1' },
      { text = "120%, of the request", when = 'run.max("hpa_sees") > 1 and run.max("hpa_sees") <= 1.2' },
      { text = "165%, all that the traffic needs", when = 'run.max("hpa_sees") > 1.2' },
    },
  },
  show = { "samples", "load", "replicas", "metric", "latency" },
  zoom = { "2m30s", "9m" },
  outcome = [[
    The HPA sees up to {percent(run.max("hpa_sees"))} and ends with {run.replicas.final} pods. {run.failed} calls fail.
  ]],
  steps = {
    {
      name = "tight",
      title = "A limit just above the request",
      controls = { LIMIT },
      text = [[
        The HPA sees at most {percent(run.max("hpa_sees"))}. That is over 100% because it is a share of the request.
        It can go no higher because the pods are at their limit, so the HPA cannot tell how much is missing. Before it
        has caught up, {run.failed} calls to the shop time out.
      ]],
      claims = {
        'run.max("hpa_sees") > 1 and run.max("hpa_sees") <= 1.2',
        'run.finding("throttled") ~= nil',
        "run.failed_by.timed_out == run.failed and run.failed > 100",
      },
    },
    {
      name = "roomy",
      title = "A limit of two cores",
      controls = { LIMIT },
      set = { ["limits.cpu"] = 2 },
      text = [[
        The pods borrow idle CPU from their machine, which has some to spare here. The HPA sees up to
        {percent(run.max("hpa_sees"))}, and no call fails. It ends with {run.replicas.final} pods, against
        {tight.replicas.final} before: the limit does not change what the HPA aims for.
      ]],
      claims = {
        'run.max("hpa_sees") > 1.2',
        "run.failed == 0",
        "math.abs(run.replicas.final - tight.replicas.final) <= 1",
      },
    },
    {
      title = "The same limit, and twice the request",
      controls = { { label = "CPU request", path = "requests.cpu", values = { "250m", "500m", "750m", 1, 2 } } },
      set = { ["limits.cpu"] = 2, ["requests.cpu"] = 1 },
      text = [[
        The target is now 70% of a whole core. The same traffic ends on {run.replicas.final} pods instead of
        {roomy.replicas.final}.
      ]],
      claims = { "run.replicas.final <= 0.6 * roomy.replicas.final" },
    },
  },
  takeaway = [[
    The request sets the scale of the HPA's percentage, so changing it changes the number of pods. The limit caps what
    a pod can do in a rush, and with it what the HPA can see. It can slow a quiet pod too: see the lesson
    "throttling".
  ]],
  try = {
    { text = "Remove the limit.", set = { "limits.cpu=null" } },
    { text = "Request very little.", set = { "requests.cpu=100m" } },
  },
}
