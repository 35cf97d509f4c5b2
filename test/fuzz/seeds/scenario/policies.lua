return {
  manifests = { "mailer.yaml", "wiki.yaml" },
  apps = {
    ["*"] = { load = curve.step { from = 0, to = 3, at = 20 }, startup = 3 },
    mailer = { metrics = { outbox = { source = "backlog", scale = 2, scrape_period = 5, window = 30 } } },
    wiki = { wake = { idle = 300, target_concurrency = 2, hold = 20, max = 5 }, start = "fresh" },
  },
  policies = {
    own = {
      remove = { "ScaledObject/mailer" },
      ["mailer:app.metrics"] = {},
      ["mailer:app.autoscaler"] = function(state) return state.backlog / 5 + 1 end,
      events = { { at = 60, workload = "*", rollout = true } },
    },
  },
}
