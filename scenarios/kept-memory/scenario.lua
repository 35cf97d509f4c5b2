-- The HPA scales on CPU and memory, and the runtime never gives back what a busy time needed.
-- After one peak, memory keeps the replicas at their maximum.
return {
  manifests = { "portal.yaml" },
  duration = "2h",
  apps = {
    portal = {
      load = curve.spike { base = 40, peak = 380, at = "10m", rise = "3m", hold = "15m", fall = "3m" },
      cpu_per_request = "4ms",
      wait_per_request = "400ms",
      startup = "20s",
      memory = { base = "180Mi", per_request = "3Mi", release = "never" },
    },
  },
  policies = {
    ["cpu-only"] = {
      ["hpa.metrics"] = {
        { type = "Resource", resource = { name = "cpu", target = { type = "Utilization", averageUtilization = 133 } } },
      },
    },
    -- A runtime that gives memory back.
    returning = { ["app.memory.release"] = "1m" },
  },
  expect = { failed = "0.1%", cost = 0.07 },
}
