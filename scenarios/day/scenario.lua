-- An ordinary day for a healthy API, with a release at noon. How much cheaper could it run?
return {
  manifests = { "api.yaml" },
  duration = "24h",
  apps = {
    api = {
      load = curve.daily { low = 150, high = 1200, peak_at = "15h" } * curve.noise { sd = "3%" },
      cpu_per_request = "6ms",
      wait_per_request = "20ms",
      cores = 1,
      startup = "15s",
    },
  },
  events = { { at = "12h", rollout = true } },
  policies = {
    lean = { ["hpa.target"] = 90 },
    -- Fewer changes, for some more pod-hours.
    calm = { ["hpa.behavior.scaleDown.stabilizationWindowSeconds"] = 1800 },
    -- No autoscaling: the peak's pods all day.
    fixed = { ["hpa.minReplicas"] = 24, ["hpa.maxReplicas"] = 24 },
  },
  -- In every five minutes, since a day's average would hide an outage.
  expect = { p95 = "100ms", failed = "0.1%", window = "5m" },
}
