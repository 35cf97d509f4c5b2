-- Uses the keys that 0.2 added. It is here to be read, and tells no story.
return {
  manifests = { "apps.yaml" },
  duration = "8m",
  apps = {
    web = {
      users = curve.step { from = 10, to = 30, at = "1m" },
      think = "1s",
      runtime = "jvm",
      on_sigterm = "close",
      retries = 1,
      retry_backoff = "100ms",
      calls = {
        { to = "cart", per_request = 2, parallel = true, optional = true, timeout = "2s", retries = 1,
          retry_backoff = "50ms" },
      },
    },
    cart = { runtime = "node", calls = { { to = "db", pool = 5 } } },
  },
  dependencies = { db = { time = "4ms", concurrency = 8, max_connections = 100 } },
  control = { node_monitor_grace_period = "40s" },
  cluster = {
    zones = { "a", "b", "c" },
    spot_price = "40%",
    pools = {
      { name = "general", type = "m6i.xlarge", min = 3, max = 10, spot = true, zones = { "a", "b", "c" } },
      { name = "special", cpu = 4, memory = "16Gi", ephemeral_storage = "50Gi", resources = { ["example.com/key"] = 1 },
        taints = { "kind=special:NoSchedule" } },
    },
  },
  events = {
    { at = "4m", interrupt_nodes = 1, pool = "general", zone = "a" },
    { at = "5m", metrics_outage = "30s", source = "resource" },
    { at = "6m", set = { ["dependencies.db.time"] = "5ms" } },
    { at = "7m", zone_outage = "b", duration = "30s" },
  },
  policies = { roomy = { ["cart:hpa.target"] = 50 } },
  expect = { p95 = "1h", failed = "100%", replicas = 100, nodes = 100 },
}
