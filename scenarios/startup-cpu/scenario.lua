-- A JVM burns a core for 90 s before it listens, and has no readiness probe. The HPA takes that CPU for
-- load and starts more pods, which burn more. Meanwhile the requests sent to them fail.
return {
  manifests = { "billing.yaml" },
  duration = "30m",
  apps = {
    billing = {
      load = curve.step { from = 40, to = 65, at = "5m" },
      runtime = "jvm",
      cpu_per_request = "5ms",
      startup = "90s",
      startup_cpu = 1,
    },
  },
  policies = {
    probed = {
      ["deployment.template.spec.containers[0].readinessProbe"] = { tcpSocket = { port = 8080 }, periodSeconds = 5 },
    },
  },
  expect = { failed = "0.1%" },
}
