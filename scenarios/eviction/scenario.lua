-- Pods request 256Mi and use over 1Gi when busy. The scheduler packs them by their requests, so the node
-- runs out of memory, and their replacements land on it again.
return {
  manifests = { "reports.yaml" },
  duration = "30m",
  apps = {
    reports = {
      load = curve.spike { base = 10, peak = 100, at = "5m", rise = "2m", hold = "10m", fall = "2m" },
      wait_per_request = "2s",
      startup = "20s",
      memory = { base = "300Mi", per_request = "16Mi" },
    },
  },
  cluster = { pools = { { name = "general", cpu = 4, memory = "4Gi", max = 4 } } },
  policies = {
    -- Two pods to a node, for the price of a second node.
    ["true-request"] = { ["requests.memory"] = "1600Mi" },
  },
  expect = { failed = "0.1%" },
}
