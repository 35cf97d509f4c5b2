-- Two bursts reach a Knative Service. It activates for each, panics, and goes back to zero.
-- `hpasim compare` shows what keeping a pod costs, and what it saves the first callers.
local function burst(at)
  return curve.spike { base = 0, peak = 200, at = at, rise = "30s", hold = "4m", fall = "30s" }
end

return {
  manifests = { "thumbs.yaml" },
  duration = "25m",
  apps = {
    thumbs = {
      load = burst("2m") + burst("14m"),
      cpu_per_request = "10ms",
      wait_per_request = "200ms",
      startup = "3s",
    },
  },
  policies = {
    -- Never scales to zero.
    awake = { ["knative.min-scale"] = 1 },
    -- Keeps its pods from one burst to the next.
    patient = { ["knative.scale-down-delay"] = "10m" },
  },
  expect = { p95 = "2s", failed = "0.1%" },
}
