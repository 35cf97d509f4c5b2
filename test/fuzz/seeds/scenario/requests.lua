return {
  manifests = { "shop.yaml" },
  duration = "5m",
  starts_at = "2024-03-01 08:00",
  apps = {
    shop = {
      load = curve.daily { low = 1, high = 3, peak_at = "09:00" } + curve.every { period = 50, count = 4 },
      load_scale = 1, arrivals = "even", balance = "least_request", connection_lifetime = 30,
      cpu_per_request = dist.lognormal { mean = "600ms", cv = 1.5 }, wait_per_request = "20ms",
      workers = 8, cores = 2, max_waiting = 20, timeout = 5, abandoned = "served", retries = 1,
      idle_cpu = "20m", image_pull = 4, startup = 10, startup_cpu = 1, probes = "shared",
      warmup = { duration = 30, slowdown = 2 },
      memory = { base = "100Mi", per_request = "2Mi", leak = "1Gi", release = 60 },
      containers = {
        proxy = { injected = true, requests = { cpu = "50m" }, idle_cpu = "5m", cpu_per_request = "1ms" },
      },
      start = 3, pod_age = 600,
    },
  },
  control = {
    sync_period = 15, tolerance = 0.1, downscale_stabilization = 60, cpu_initialization_period = 60,
    initial_readiness_delay = 30, scrape_period = 15, housekeeping = 10, sync_phase = 3, scrape_phase = 4,
    pod_start = 2, endpoint_delay = 1,
  },
  events = {
    { at = 40, scale = 6 }, { at = 70, rollout = true }, { at = 100, kill_pods = 2 }, { at = 130, apply = true },
    { at = 150, metrics_outage = 40 }, { at = 200, set = { ["hpa.minReplicas"] = 5, ["app.workers"] = 2 } },
  },
  expect = { p50 = 1, p99 = "2s", failed = "1%", backlog = 100, scale_events = 9, cost = 1, window = 60 },
}
