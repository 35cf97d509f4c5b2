-- A mesh injects a proxy with a small CPU limit. The proxy runs out long before the app does, and the pod
-- as a whole stays under the HPA's target.
return {
  manifests = { "gateway.yaml" },
  duration = "30m",
  apps = {
    gateway = {
      load = curve.spike { base = 150, peak = 600, at = "5m", rise = "5m", hold = "10m", fall = "5m" },
      cpu_per_request = "2ms",
      startup = "10s",
      timeout = "5s",
      containers = {
        proxy = { injected = true, cpu_per_request = "1ms", requests = { cpu = "100m" }, limits = { cpu = "200m" } },
      },
    },
  },
  policies = {
    ["roomy-proxy"] = { ["app.containers.proxy.limits.cpu"] = 1 },
    -- Scales on the proxy as well.
    ["on-proxy"] = {
      ["hpa.metrics[1]"] = {
        type = "ContainerResource",
        containerResource = {
          name = "cpu",
          container = "proxy",
          target = { type = "Utilization", averageUtilization = 120 },
        },
      },
    },
  },
  expect = { failed = "0.1%" },
}
