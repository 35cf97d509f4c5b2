-- The load climbs faster than nodes boot. Placeholder pods reserve capacity for six more pods at any size: a real
-- pod preempts a placeholder at once, and the placeholder waits for the next node.
return {
  manifests = { "checkout.yaml" },
  duration = "1h",
  apps = {
    checkout = {
      load = curve.spike { base = 300, peak = 1100, at = "10m", rise = "4m", hold = "15m", fall = "5m" },
      cpu_per_request = "10ms",
      cores = 1,
      startup = "10s",
      timeout = "5s",
    },
  },
  cluster = {
    pools = { { name = "general", type = "m6i.xlarge", min = 2, max = 12, boot = "3m" } },
  },
  policies = {
    placeholders = { manifests = { "placeholders.yaml" } },
  },
  expect = { failed = "0.1%", cost = 1.5 },
}
