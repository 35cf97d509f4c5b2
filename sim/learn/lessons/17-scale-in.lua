local SLEEP = "deployment.template.spec.containers[0].lifecycle.preStop.sleep.seconds"
local HOOK = { label = "preStop sleeps", path = SLEEP, values = { 0, 5, 10, 20 }, unit = "s" }
local DELAY = {
  label = "Proxies learn after",
  path = "control.endpoint_delay",
  values = { "1s", "5s", "15s" },
  start = "1s",
}

return {
  title = "Errors at scale-in",
  question = "The rush is over and the pods have little to do. Why do requests fail now?",
  intro = [[
    When Kubernetes deletes a pod, two things start at the same moment. The pod's process is sent SIGTERM, the signal to
    stop. And the pod is taken off the Service's endpoints, the list of pods that get traffic. That news needs time to
    reach every proxy: here one second. Neither waits for the other.

    This shop is a Node.js app, and a request spends 200ms waiting for a database. At 1m the traffic falls to a third.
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
    duration = "9m",
    apps = {
      shop = {
        runtime = "node",
        load = curve.step { from = 780, to = 260, at = "1m" },
        cpu_per_request = "5ms",
        wait_per_request = dist.fixed("200ms"),
      },
    },
  },
  guess = {
    question = "No pod is ever overloaded. When the HPA removes the spare ones, do requests fail?",
    choices = {
      { text = "No, Kubernetes drains a pod first", when = "run.failed == 0" },
      { text = "Only those that the pods were working on", when = "run.failed > 0 and run.failed_by.terminating == 0" },
      { text = "Those, and more that are sent afterwards", when = "run.failed_by.terminating > 0" },
    },
  },
  show = { "replicas", "failed" },
  zoom = { "5m45s", "7m15s" },
  outcome = [[
    {run.failed_by.pod_died} requests die with their pod, and {run.failed_by.terminating} find its port
    closed.
  ]],
  steps = {
    {
      name = "abrupt",
      title = "An app that exits on SIGTERM",
      controls = { DELAY },
      text = [[
        At {time(run.event("SuccessfulRescale"))} the HPA begins to go from {run.at("replicas", 0)} to
        {run.replicas.final} pods. The app has no handler for SIGTERM, so it ends at once, and the
        {run.failed_by.pod_died} requests that those pods were working on are lost. Another
        {run.failed_by.terminating} are sent to them afterwards, and find the port closed.

        No pod was overloaded, and that is only {percent(run.failed / run.requests)} of all requests. But it happens
        at every scale-in, every rollout and every drain of a node.
      ]],
      claims = {
        "run.scale_ups == 0 and run.scale_downs > 0",
        "run.failed_by.pod_died > 0 and run.failed_by.terminating > run.failed_by.pod_died",
        "run.failed == run.failed_by.pod_died + run.failed_by.terminating",
        'run.first("failed_rps", 1) >= run.event("SuccessfulRescale") - 1',
      },
    },
    {
      name = "graceful",
      title = "A graceful shutdown",
      controls = { { label = "On SIGTERM", path = "app.on_sigterm", values = { "exit", "close", "serve" } } },
      set = { ["app.on_sigterm"] = "close" },
      chart = false,
      text = [[
        Now the app handles SIGTERM as most servers do: it closes its port, and finishes the requests that it holds.
        None of those is lost. But it still closes before the proxies know, so {run.failed} requests are refused.
      ]],
      claims = { "run.failed_by.pod_died == 0", "run.failed > abrupt.failed / 2", 'run.finding("no-prestop") ~= nil' },
    },
    {
      title = "A preStop hook that sleeps for 5 seconds",
      controls = { HOOK },
      set = { ["app.on_sigterm"] = "close", [SLEEP] = 5 },
      text = [[
        Kubernetes sends SIGTERM only once the container's preStop hook has ended. This hook does nothing but wait.
        Meanwhile the app serves as usual, and the traffic moves away. No request fails, and the pods that linger add
        {percent(run.pod_hours / graceful.pod_hours - 1)} to the pod time.
      ]],
      claims = { "run.failed == 0 and run.scale_downs > 0", "run.pod_hours < 1.02 * graceful.pod_hours" },
    },
    {
      title = "The same hook, behind a slower load balancer",
      controls = { HOOK, DELAY },
      set = { ["app.on_sigterm"] = "close", [SLEEP] = 5, ["control.endpoint_delay"] = "15s" },
      text = [[
        A load balancer outside the cluster can take much longer to drop a pod. This one takes 15 seconds, so it sends
        requests to a closed port for the last 10 of them, and {run.failed} fail.
      ]],
      claims = { "run.failed_by.terminating > 5 * graceful.failed" },
    },
  },
  takeaway = [[
    A pod should stop last: first the traffic leaves, then the app finishes what it holds. So give it a preStop sleep
    that outlasts your slowest proxy, and a graceful shutdown for the requests that outlast the sleep. Both must fit in
    terminationGracePeriodSeconds, 30 by default, after which the pod is killed.
  ]],
  try = {
    { text = "Give the first two steps the hook. Is the handler still needed?", set = { SLEEP .. "=5" } },
    {
      text = "And if requests take longer than the hook?",
      set = { SLEEP .. "=5", 'app.wait_per_request=dist.fixed("10s")' },
    },
    { text = "Let callers try a second time.", set = { "app.retries=1" } },
  },
}
