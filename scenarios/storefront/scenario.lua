-- A shop of seven services, as its evening peak builds. It copes today. How much more can it take on Black
-- Friday, and what gives way first? `hpasim capacity` answers that.
--
--   web -+- catalog --- redis, postgres
--        +- search
--        +- cart ------ redis
--        +- checkout -- cart, postgres, payments (gateway), mailer (a queue)
return {
  manifests = { "storefront.yaml" },
  duration = "20m",
  apps = {
    ["*"] = { startup = "10s", image_pull = "10s" },
    web = {
      runtime = "node",
      load = curve.ramp { from = 70, to = 100, at = "2m", over = "12m" },
      cpu_per_request = "20ms",
      timeout = "5s",
      calls = {
        { to = "catalog", per_request = 0.8, timeout = "2s" },
        { to = "search", per_request = 0.25, timeout = "2s" },
        { to = "cart", per_request = 0.3, timeout = "1s", retries = 1 },
        { to = "checkout", per_request = 0.05, timeout = "4s" },
      },
    },
    catalog = {
      runtime = "go",
      cpu_per_request = "15ms",
      calls = {
        { to = "redis", timeout = "100ms", optional = true },
        { to = "postgres", per_request = 0.6, pool = 10 }, -- what the cache misses
      },
    },
    search = { runtime = "jvm", cpu_per_request = "45ms", startup = "40s" },
    cart = { runtime = "go", cpu_per_request = "8ms", calls = { { to = "redis" } } },
    checkout = {
      runtime = "jvm",
      cpu_per_request = "60ms",
      startup = "40s",
      calls = {
        { to = "cart", timeout = "1s" },
        { to = "postgres", per_request = 4, pool = 10 },
        { to = "payments", timeout = "3s" },
        { to = "mailer" },
      },
    },
    payments = { runtime = "go", cpu_per_request = "10ms", calls = { { to = "gateway" } } },
    mailer = { kind = "queue", cpu_per_request = "40ms", wait_per_request = "200ms", workers = 8 },
  },
  dependencies = {
    postgres = { time = "15ms", concurrency = 8, max_connections = 140 },
    redis = { time = "0.5ms" },
    gateway = { time = dist.lognormal { mean = "250ms", cv = 0.4 } },
  },
  cluster = {
    autoscaler = "cluster-autoscaler",
    pools = { { name = "general", cpu = "3900m", memory = "14Gi", price = 0.19, min = 3, max = 8 } },
  },
  policies = {
    -- Room for search, smaller pools so that more pods fit under max_connections, and more nodes.
    prepared = {
      ["search:hpa.maxReplicas"] = 20,
      ["catalog:app.calls[1].pool"] = 4,
      ["checkout:app.calls[1].pool"] = 4,
      ["cluster.pools[0].max"] = 20,
    },
  },
  -- These bound the front door, web.
  expect = { p95 = "800ms", failed = "1%", window = "5m" },
}
