return {
  manifests = { "tickets.yaml" },
  apps = { tickets = { load = curve.steps { { 0, 200 }, { 20, 1500 }, { 150, 50 } } } },
  cluster = {
    autoscaler = "karpenter", boot = 20, ["batch-idle-duration"] = 1, ["batch-max-duration"] = 10,
    consolidateAfter = 10, expireAfter = 200, budgets = { { nodes = "50%" } },
    pools = { { name = "a", type = "c6i.xlarge", weight = 3, limits = { cpu = 64, nodes = 9 } } },
  },
  prices = { cpu_hour = 0.03, gib_hour = 0.004, gpu_hour = 1 },
  control = { downscale_stabilization = 20 },
  events = { { at = 100, kill_nodes = 1 } },
}
