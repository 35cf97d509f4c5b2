-- Batches of mail, and nothing between them. Is KEDA still needed now that the HPA can reach zero?
return {
  manifests = { "mailer.yaml" },
  duration = "3h",
  apps = {
    mailer = {
      kind = "queue",
      load = curve.burst { at = "20m", count = 900 }
        + curve.burst { at = "80m", count = 40 }
        + curve.burst { at = "140m", count = 1500 },
      cpu_per_request = "1s",
      startup = "10s",
      metrics = { outbox = { source = "backlog", scrape_period = 0 } },
    },
  },
  policies = {
    ["plain-hpa"] = { remove = { "ScaledObject/mailer" }, manifests = { "hpa.yaml" } },
    eager = { ["keda.pollingInterval"] = 5, ["keda.cooldownPeriod"] = 60 },
    awake = { ["keda.minReplicaCount"] = 1 },
  },
  expect = { p95 = "5m" },
}
