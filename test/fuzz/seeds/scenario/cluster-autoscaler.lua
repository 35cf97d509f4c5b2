return {
  manifests = { "tickets.yaml" },
  apps = { tickets = { load = curve.steps { { 0, 200 }, { 20, 1500 }, { 150, 50 } } } },
  cluster = {
    autoscaler = "cluster-autoscaler",
    pools = {
      { name = "a", cpu = 2, memory = "8Gi", max_pods = 10, price = 0.1, min = 1, max = 6, initial = 2, boot = 30 },
      { name = "b", type = "c6i.xlarge", priority = 5, labels = { team = "b" }, boot = 20 },
    },
    ["scan-interval"] = 10, expander = "priority,least-waste", ["max-nodes-total"] = 20,
    ["scale-down-unneeded-time"] = 20, ["scale-down-delay-after-add"] = 10, ["max-nodes-per-scaleup"] = 3,
    ["scale-down-utilization-threshold"] = 0.5, ["max-graceful-termination-sec"] = 60,
    ["max-drain-parallelism"] = 2, ["new-pod-scale-up-delay"] = 1, ["max-pod-eviction-time"] = 30,
  },
  prices = { cpu_hour = 0.03, gib_hour = 0.004, gpu_hour = 1 },
  control = { downscale_stabilization = 20 },
  events = { { at = 100, kill_nodes = 1 } },
}
