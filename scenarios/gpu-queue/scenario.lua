-- Three batches of recordings come in a night. Between them the GPU node can go, but each batch then waits for
-- a node, a large image and a model to load.
return {
  manifests = { "transcribe.yaml" },
  duration = "12h",
  apps = {
    transcribe = {
      kind = "queue",
      load = curve.burst { at = "1h", count = 30 }
        + curve.burst { at = "5h", count = 120 }
        + curve.burst { at = "9h", count = 30 },
      cpu_per_request = "1s",
      wait_per_request = dist.lognormal { mean = "15s", cv = 0.4 }, -- on the GPU
      image_pull = "2m",
      startup = "1m",
      metrics = { recordings_waiting = "backlog" },
    },
  },
  cluster = {
    autoscaler = "cluster-autoscaler",
    pools = {
      { name = "gpu", cpu = 4, memory = "16Gi", gpus = 1, price = 1.0, min = 0, max = 4, boot = "90s",
        taints = { "nvidia.com/gpu" } },
    },
  },
  policies = {
    ["always-on"] = { ["hpa.minReplicas"] = 1 },
  },
  expect = { p95 = "30m", cost = 6 },
}
