-- Twenty workers that wait for a database carry under 100 requests a second, at a fraction of the CPU
-- target. Requests queue and fail, and an HPA on CPU sees nothing wrong.
return {
  manifests = { "orders.yaml" },
  duration = "40m",
  apps = {
    orders = {
      load = curve.spike { base = 100, peak = 400, at = "5m", rise = "10m", hold = "15m", fall = "5m" },
      cpu_per_request = "2ms",
      wait_per_request = "200ms",
      workers = 20,
      startup = "15s",
      timeout = "5s",
    },
  },
  policies = {
    -- Keeps 60% of the workers busy.
    ["on-workers"] = {
      ["hpa.metrics[1]"] = {
        type = "Pods",
        pods = { metric = { name = "busy_workers" }, target = { type = "AverageValue", averageValue = "600m" } },
      },
      ["app.metrics.busy_workers"] = "worker_utilization",
    },
  },
  expect = { failed = "0.1%" },
}
