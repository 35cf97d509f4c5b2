-- Uses most keys once. It is here to be read, and tells no story.
return {
  manifests = { "apps.yaml" },
  duration = "15m",
  starts_at = "2024-03-01 08:00",
  notes = { "Made up." },
  apps = {
    ["*"] = { image_pull = "5s", pod_age = "2h" },
    shop = {
      load = curve.trace { file = "load.csv" } * curve.noise { sd = "5%", period = "1m" }
        + curve.step { from = 0, to = 1, at = "1m" } + curve.ramp { from = 0, to = 1, at = "1m", over = "1m" }
        + curve.sine { low = 0, high = 1, period = "5m" } + curve.daily { low = 0, high = 1, peak_at = "14:00" }
        + curve.steps { { 0, 1 }, { "1m", 2 } } + function(t) return t / 900 end,
      load_scale = 1,
      kind = "http",
      arrivals = "poisson",
      cpu_per_request = dist.lognormal { mean = "12ms", cv = 0.5 },
      wait_per_request = dist.fixed("5ms"),
      workers = 32,
      cores = 1,
      max_waiting = 500,
      timeout = "10s",
      abandoned = "dropped",
      retries = 1,
      balance = "least_request",
      connection_lifetime = "10s",
      idle_cpu = "10m",
      startup = "10s",
      startup_cpu = "200m",
      warmup = { duration = "10s", slowdown = 2 },
      probes = "separate",
      memory = { base = "128Mi", per_request = "64Ki", leak = "1Mi", release = "1m" },
      containers = {
        proxy = {
          injected = true, requests = { cpu = "50m" }, limits = { cpu = "1" },
          idle_cpu = "5m", cpu_per_request = "0.1ms", memory = "32Mi",
        },
      },
      start = "settled",
      expect = { backlog = 100000 },
    },
    wiki = {
      load = curve.every { period = "10m", count = 1 } + curve.burst { at = "7m", count = 3 },
      wake = { idle = "5m", target_concurrency = 10, hold = "60s", max = 5 },
    },
    mailer = {
      kind = "queue",
      load = curve.spike { base = 0, peak = 2, at = "2m", rise = "10s", hold = "1m", fall = "10s" },
      metrics = { jobs = { source = "backlog", scale = 1, scrape_period = "15s", window = "1m", needs_pods = false } },
    },
  },
  control = {
    sync_period = "15s", tolerance = 0.1, downscale_stabilization = "2m", cpu_initialization_period = "5m",
    initial_readiness_delay = "30s", scrape_period = "15s", housekeeping = "10s", sync_phase = 3, scrape_phase = 7,
    pod_start = "2s", endpoint_delay = "1s",
  },
  cluster = {
    autoscaler = "cluster-autoscaler",
    ["scale-down-unneeded-time"] = "5m",
    pools = {
      { name = "general", type = "m6i.xlarge", min = 2, max = 10, initial = 2, priority = 1 },
      { name = "gpu", cpu = 4, memory = "16Gi", gpus = 1, max_pods = 20, price = 1, boot = "3m",
        labels = { kind = "gpu" }, taints = { "nvidia.com/gpu" } },
    },
  },
  prices = { cpu_hour = 0.04, gib_hour = 0.005, gpu_hour = 1 },
  events = {
    { at = "10m", workload = "shop", scale = 5 },
    { at = "11m", workload = "shop", rollout = true },
    { at = "12m", workload = "shop", apply = true },
    { at = "13m", workload = "shop", kill_pods = 1 },
    { at = "13m", metrics_outage = "30s" },
    { at = "14m", workload = "shop", set = { ["hpa.maxReplicas"] = 20 } },
    { at = "14m50s", kill_nodes = 1 },
  },
  policies = {
    roomy = { ["shop:hpa.target"] = 50 },
    scripted = { ["shop:app.autoscaler"] = function(state) return math.max(2, state.rps / 40) end },
  },
  expect = { p50 = "1h", p95 = "1h", p99 = "1h", failed = "100%", scale_events = 100, cost = 100, window = "5m" },
}
