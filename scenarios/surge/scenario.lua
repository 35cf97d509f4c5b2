-- A newsletter goes out, and a shop's traffic more than quadruples within a minute.
-- The HPA catches up, but late. `hpasim compare` shows what would have helped.
return {
  manifests = { "shop.yaml" },
  duration = "45m",
  apps = {
    shop = {
      load = curve.spike { base = 200, peak = 900, at = "10m", rise = "1m", hold = "10m", fall = "3m" }
        * curve.noise { sd = "3%" },
      cpu_per_request = "8ms",
      startup = "25s",
    },
  },
  policies = {
    -- Reacts to smaller changes.
    eager = { ["hpa.behavior.scaleUp.tolerance"] = 0.01 },
    -- Sends traffic to a new pod as soon as it listens.
    ["quick-probe"] = { ["deployment.template.spec.containers[0].readinessProbe.initialDelaySeconds"] = 0 },
    -- Keeps headroom in every pod, all the time.
    roomy = { ["hpa.target"] = 50 },
    -- Keeps enough pods for the surge itself.
    warm = { ["hpa.minReplicas"] = 9 },
  },
  expect = { p50 = "50ms", failed = "0.1%" },
}
