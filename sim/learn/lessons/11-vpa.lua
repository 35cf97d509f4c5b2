return {
  title = "VPA against HPA",
  question = "One autoscaler sizes the pods and another counts them. Can both watch CPU?",
  intro = [[
    A VerticalPodAutoscaler (VPA) sets the CPU and memory that each pod requests to a little more than it uses. The
    HPA here adds pods until they use 50% of their CPU request. The traffic stays the same for a whole day.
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
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 50 } }
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: { name: shop }
spec:
  targetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  updatePolicy: { updateMode: Recreate }
  resourcePolicy:
    containerPolicies:
      - containerName: "*"
        controlledResources: [cpu, memory]
]],
  scenario = {
    duration = "1d",
    apps = {
      shop = {
        load = 180,
        cpu_per_request = "10ms",
        startup = "10s",
        memory = "700Mi",
      },
    },
  },
  guess = {
    question = "The traffic never changes. What does the number of pods do over the day?",
    choices = {
      { text = "It stays the same", when = "run.replicas.min == run.replicas.max" },
      { text = "It falls", when = 'run.replicas.final < run.at("replicas", 0)' },
      { text = "It grows", when = 'run.replicas.final > run.at("replicas", 0)' },
    },
  },
  show = { "replicas", "metric", "request", "memory" },
  outcome = [[
    The day starts with {run.at("replicas", 0)} pods, and ends with {run.replicas.final} that request
    {string.format("%.0fm", 1000 * run.at("cpu_request_cores", "23h59m"))} of CPU each.
  ]],
  controls = { { label = "HPA's target", path = "hpa.target", values = { 50, 70, 85 }, start = 50, unit = "%" } },
  steps = {
    {
      title = "Both on CPU",
      text = [[
        The VPA finds the pods half idle, and cuts their CPU request from {run.at("cpu_request_cores", 0)} to
        {run.min("cpu_request_cores")} cores. The same work is now a larger share of the request, so the HPA goes from
        {run.at("replicas", 0)} to {run.replicas.final} pods. That leaves them half idle again, ready for the next
        cut. Each pod needs its own memory, so memory use grows from {bytes(run.at("memory_bytes", "10m"))} to
        {bytes(run.at("memory_bytes", "23h50m"))} for the same traffic.
      ]],
      claims = {
        'run.min("cpu_request_cores") < 0.7',
        'run.replicas.final > run.at("replicas", 0)',
        'run.at("memory_bytes", "23h50m") > run.at("memory_bytes", "10m")',
        'run.finding("vpa-hpa-conflict") ~= nil',
      },
    },
    {
      title = "The VPA on memory only",
      set = { ["vpa.resourcePolicy.containerPolicies[0].controlledResources"] = { "memory" } },
      text = [[
        The CPU request stays as it is, and so the shop keeps its {run.replicas.final} pods all day.
      ]],
      claims = {
        "run.replicas.min == run.replicas.max",
        'run.min("cpu_request_cores") == run.max("cpu_request_cores")',
      },
    },
  },
  takeaway = [[
    The VPA changes the very number that the HPA divides by. Give them different resources, or let the VPA only
    recommend.
  ]],
  try = {
    { text = "Let the VPA only recommend.", set = { "vpa.updatePolicy.updateMode=\"Off\"" } },
    { text = "Move the HPA's target close to what the VPA aims for.", set = { "hpa.target=85" } },
  },
}
