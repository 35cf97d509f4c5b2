-- A CPU limit just above the request. The load jumps, and the pods may not use their node's idle cores.
-- Their metrics stop at the limit, so the HPA sees a small excess and adds few pods at a time.
return {
  manifests = { "search.yaml" },
  duration = "20m",
  apps = {
    search = {
      load = curve.step { from = 130, to = 330, at = "5m" },
      cpu_per_request = "10ms",
      cores = 2,
      startup = "20s",
      timeout = "5s",
    },
  },
  policies = {
    -- A limit that the app cannot reach.
    ["high-limit"] = { ["limits.cpu"] = 2 },
  },
  expect = { failed = "0.1%" },
}
