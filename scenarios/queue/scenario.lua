-- Workers make thumbnails from a queue, and scale on its length. A bulk import adds 6,000 images at once.
return {
  manifests = { "thumbnails.yaml" },
  duration = "40m",
  apps = {
    thumbnails = {
      kind = "queue",
      load = 1 + curve.burst { at = "5m", count = 6000 },
      cpu_per_request = "300ms",
      wait_per_request = "200ms",
      startup = "10s",
      metrics = { images_waiting = "backlog" },
    },
  },
  policies = {
    -- Goes to the maximum in one step.
    ["big-steps"] = { ["hpa.behavior.scaleUp.policies"] = { { type = "Pods", value = 30, periodSeconds = 15 } } },
    -- Lets the workers go soon after the queue is empty.
    ["short-window"] = { ["hpa.behavior.scaleDown.stabilizationWindowSeconds"] = 60 },
    ["few-workers"] = { ["hpa.maxReplicas"] = 8 },
  },
  expect = { p95 = "4m", failed = 0 },
}
