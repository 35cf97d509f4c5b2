-- A wiki that scales to zero between visits: one reader after an hour, who tries again a little later, and a busy
-- half hour. It does well as it stands; each policy shows one classic way to spoil that.
local visits = curve.burst { at = "1h", count = 1 }
  + curve.burst { at = "1h3m", count = 1 }
  + curve.spike { peak = 150, at = "2h", rise = "10m", hold = "20m" }

local probe = "deployment.template.spec.containers[0].readinessProbe."

return {
  manifests = { "wiki.yaml" },
  duration = "4h",
  apps = {
    wiki = {
      load = visits,
      cpu_per_request = "2ms",
      wait_per_request = "200ms",
      workers = 16,
      max_waiting = 60,
      startup = "2s",
      timeout = "2m", -- a browser waits for longer than the proxy holds its request
    },
  },
  policies = {
    -- A check each minute restarts the five idle minutes, so it never scales to zero.
    monitor = { ["app.load"] = visits + curve.every { period = "1m" } },
    -- The app listens after 2s, and the first reader waits for the probe all the same.
    ["slow-probe"] = { [probe .. "initialDelaySeconds"] = 15, [probe .. "periodSeconds"] = 10 },
    -- The empty node goes too. The first request is held for 60s and fails; the retry succeeds.
    -- Whole nodes are paid for here, so its cost is not that of the pods alone.
    ["no-node"] = {
      ["cluster.autoscaler"] = "cluster-autoscaler",
      ["cluster.pools"] = { { name = "general", cpu = 4, memory = "8Gi", min = 0, max = 2, boot = "90s" } },
    },
    -- A pod holds at most 76 requests, so it never reaches the target: it queues instead of scaling.
    ["target-100"] = { ["app.wake.target_concurrency"] = 100 },
  },
  expect = { p95 = "1s", failed = "0.1%" },
}
