-- A ticket sale opens at a known time, 15 minutes in.
-- `hpasim compare` compares the HPA with two policies in Lua: a schedule and a predictor.
local RPS_PER_POD = 45

local function schedule(state)
  local selling = state.t >= 12 * 60 and state.t < 30 * 60
  return math.max(selling and 14 or 3, state.rps / RPS_PER_POD)
end

-- Scales for the load that the latest trend predicts in 90 seconds.
local last
local function predictor(state)
  local slope = last and (state.rps - last.rps) / (state.t - last.t) or 0
  last = state
  local wanted = (state.rps + 90 * math.max(slope, 0)) / RPS_PER_POD
  return math.min(30, math.max(3, wanted, state.replicas - 1))
end

return {
  manifests = { "tickets.yaml" },
  duration = "45m",
  apps = {
    tickets = {
      load = curve.spike { base = 120, peak = 600, at = "15m", rise = "2m", hold = "10m", fall = "3m" },
      cpu_per_request = "8ms",
      startup = "25s",
      start = 3,
    },
  },
  policies = {
    schedule = { ["app.autoscaler"] = schedule },
    predictor = { ["app.autoscaler"] = predictor },
  },
  expect = { p50 = "50ms", failed = "1%" },
}
