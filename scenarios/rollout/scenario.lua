-- A release at the busiest time. By default a rollout stops a quarter of the pods at once, and the rest
-- cannot carry the load while the new ones start.
return {
  manifests = { "checkout.yaml" },
  duration = "15m",
  apps = {
    checkout = { load = 680, cpu_per_request = "10ms", cores = 1, startup = "1m", timeout = "5s" },
  },
  events = { { at = "5m", rollout = true } },
  policies = {
    ["surge-first"] = { ["deployment.strategy.rollingUpdate.maxUnavailable"] = 0 },
  },
  expect = { failed = "0.1%" },
}
