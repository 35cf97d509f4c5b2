-- Every pod leaks 300Mi an hour. They started together, so they reach their limit together, and nothing
-- is left to serve while they restart.
return {
  manifests = { "cart.yaml" },
  duration = "3h",
  apps = {
    cart = { load = 100, startup = "40s", pod_age = "10m", memory = { base = "250Mi", leak = "300Mi" } },
  },
  policies = {
    -- Only makes the kills rarer.
    ["high-limit"] = { ["limits.memory"] = "1Gi" },
    mended = { ["app.memory.leak"] = 0 },
  },
  expect = { failed = "0.1%" },
}
