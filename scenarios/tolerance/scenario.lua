-- A morning's climb and fall on some thirty pods, where the default tolerance of 10% is three whole pods.
return {
  manifests = { "deployment.yaml", "hpa.yaml" },
  duration = "2h",
  apps = {
    catalog = {
      load = curve.spike { base = 120, peak = 300, at = "15m", rise = "20m", hold = "20m", fall = "45m" }
        * curve.noise { sd = "5%" },
      cpu_per_request = "30ms",
      wait_per_request = "20ms",
      cores = 1,
      startup = "30s",
    },
  },
  policies = { tight = { ["hpa.behavior.scaleDown.tolerance"] = 0.02 } },
  expect = { p95 = "200ms", failed = "0.1%", window = "5m" },
}
