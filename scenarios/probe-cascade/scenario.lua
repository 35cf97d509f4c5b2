-- Health checks wait in the same queue as requests. A short overload makes pods fail them: they leave the
-- Service or are killed, and the rest get their load. Without that, the queue would have cleared.
return {
  manifests = { "feed.yaml" },
  duration = "20m",
  apps = {
    feed = {
      load = curve.spike { base = 250, peak = 520, at = "5m", rise = "10s", hold = "5m", fall = "1m" },
      cpu_per_request = "10ms",
      cores = 1,
      startup = "30s",
    },
  },
  policies = {
    -- Health checks on a thread of their own.
    separate = { ["app.probes"] = "separate" },
  },
  expect = { failed = "0.1%" },
}
