-- Tickets go on sale. The HPA asks for pods at once, but they need nodes, and a node takes two minutes.
return {
  manifests = { "tickets.yaml" },
  duration = "1h",
  apps = {
    tickets = {
      load = curve.spike { base = 200, peak = 1200, at = "10m", rise = "3m", hold = "15m", fall = "5m" },
      cpu_per_request = "10ms",
      cores = 1,
      image_pull = "15s",
      startup = "10s",
      timeout = "5s",
    },
  },
  cluster = {
    autoscaler = "cluster-autoscaler",
    pools = { { name = "general", cpu = "3900m", memory = "14Gi", price = 0.19, min = 2, max = 12, boot = "2m" } },
  },
  policies = {
    -- Nodes that stand ready all the time. Far fewer requests fail, but the load still outruns the HPA.
    ["spare-nodes"] = { ["cluster.pools[0].min"] = 6 },
    -- Pods, and so nodes, that are brought up five minutes before the sale.
    scheduled = {
      events = {
        { at = "5m", workload = "tickets", set = { ["hpa.minReplicas"] = 16 } },
        { at = "20m", workload = "tickets", set = { ["hpa.minReplicas"] = 4 } },
      },
    },
  },
  expect = { failed = "0.1%", cost = 1.5 },
}
