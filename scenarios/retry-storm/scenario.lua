-- A one-minute peak. Callers give up after 2 s and try twice more, and the pods still do the work of every
-- try. The peak passes, and the overload stays.
return {
  manifests = { "login.yaml" },
  duration = "20m",
  apps = {
    login = {
      load = curve.spike { base = 280, peak = 520, at = "5m", rise = "5s", hold = "1m", fall = "5s" },
      cpu_per_request = "10ms",
      cores = 1,
      timeout = "2s",
      retries = 2,
    },
  },
  policies = {
    -- Cancels a request once its caller has gone, so the overload ends with the peak.
    deadlines = { ["app.abandoned"] = "dropped" },
    -- Rejects at once what it could not serve in time.
    ["short-line"] = { ["app.max_waiting"] = 100 },
  },
  expect = { failed = "5%" },
}
