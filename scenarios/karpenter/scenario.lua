-- Orders come in waves, 20 minutes apart. Karpenter removes the nodes between them, so each wave waits for new ones.
return {
  manifests = { "orders.yaml" },
  duration = "2h",
  apps = {
    orders = {
      load = function(t)
        local minute = (t / 60 + 14) % 20 -- the run begins on the crest of a wave
        return 200 + 700 * math.max(0, math.min(1, (minute - 8) / 5, 18 - minute))
      end,
      cpu_per_request = "10ms",
      cores = 1,
      image_pull = "15s",
      startup = "10s",
      timeout = "5s",
    },
  },
  cluster = { boot = "90s" },
  policies = {
    -- Nodes outlast the lull, so no wave waits for one.
    patient = { ["nodepool.disruption.consolidateAfter"] = "20m" },
  },
  expect = { failed = "0.1%" },
}
