-- The load never changes. The VPA shrinks pods until they run at 85% of their CPU request, the HPA adds pods to get
-- back to 50%, and so on: ever more and ever smaller pods, each with the same memory.
return {
  manifests = { "ledger.yaml" },
  duration = "7d",
  apps = {
    ledger = { load = 180, cpu_per_request = "10ms", startup = "10s", memory = { base = "700Mi" } },
  },
  policies = {
    -- The HPA has the CPU, and the VPA the memory.
    ["memory-only"] = { ["vpa.resourcePolicy.containerPolicies[0].controlledResources"] = { "memory" } },
    ["recommend-only"] = { ["vpa.updatePolicy.updateMode"] = "Off" },
  },
  expect = { failed = "0.1%", scale_events = 2 },
}
