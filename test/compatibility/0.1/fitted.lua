-- Written by hpasim, which replaces it only while it is unedited: 85b5c0c17f0f
-- luacheck: no max line length
return {
  notes = {
    "Fit of shop: The fit is good: the model misses by 0.77 replicas of 9.8 on average, by +5.1% in pod-hours and by 1.07% in CPU.",
    "Fit of shop: Latency is uncalibrated: the I/O wait needs both p50_s and p95_s, from times when the pods keep up. Use simulated latencies to compare settings, not as a forecast.",
    "Fit of shop: Memory is not fitted: that needs memory_bytes, from times when the pods keep up.",
    "Fit of shop: Start-up time is not fitted, and stays 0s: that needs the series ready, over at least 3 scale-ups. Give --set app.startup if you know it.",
  },
  manifests = { "fitted-manifests.yaml" },
  duration = "30m",
  apps = {
    shop = {
      load = curve.trace { file = "measured-load.csv" },
      idle_cpu = 0.0001,
      cpu_per_request = 0.009997,
      start = 3,
    },
  },
}
