#include "test/support/code_examples.h"

#include "test/support/finding_cases.h"
#include "test/support/spec_from_text.h"

#define CUSTOM(api, kind, metadata, spec)                                                                    \
    "---\n{apiVersion: " api ", kind: " kind ", metadata: {" metadata "}, spec: {" spec "}}\n"
#define SCALED_WITH(metadata, spec)                                                                          \
    CUSTOM("keda.sh/v1alpha1", "ScaledObject", metadata, "scaleTargetRef: {name: web}, " spec)
#define SCALED(spec) SCALED_WITH("name: web", spec)
#define SQS "triggers: [{type: aws-sqs-queue, metadata: {queueURL: q}}]"
#define RATE "triggers: [{type: prometheus, metadata: {threshold: '500', query: 'sum(rate(requests[1m]))'}}]"
#define VPA                                                                                                  \
    CUSTOM("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "name: web",                                    \
           "targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}")
#define MEMORY_METRIC                                                                                        \
    "{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}"
#define AT(time, event) "events = { { at = " #time ", " event " } }"
#define DB(fields) "dependencies = { db = { time = '20ms', " fields " } }"
#define USUAL_HPA HPA_ON_CPU(1, 10, 50)
#define BRIEF_OVERLOAD                                                                                       \
    "load = curve.steps { {0, 70}, {60, 150}, {120, 70} }, cpu_per_request = dist.fixed('10ms'), cores = "   \
    "1, "
#define NODES(autoscaler, pool)                                                                              \
    "cluster = { autoscaler = '" autoscaler "', pools = { { cpu = 4, memory = '16Gi', " pool " } } }"

static const struct {
    const char *code;
    SmallRun run;
} EXAMPLES[] = {
    {"series-left-out",
     {.trace = "t,web,other\n0,10,10\n600,10,10\n",
      .manifests = CUSTOM("apps/v1", "Deployment", "name: cache",
                          "selector: {matchLabels: {app: c}}, template: {metadata: {labels: {app: c}}, spec: "
                          "{containers: [{name: c, image: c}]}}")}},
    {"two-autoscalers", {.hpa = USUAL_HPA, .manifests = SCALED(SQS)}},
    {"manual-zero", {.deployment = "replicas: 0", .hpa = USUAL_HPA}},
    {"never-wakes",
     {.manifests =
          SCALED("triggers: [{type: aws-sqs-queue, metadata: {queueURL: q, activationQueueLength: '9999'}}]"),
      .app = "load = 1, start = 0"}},
    {"asleep-with-work",
     {.manifests = SCALED("cooldownPeriod: 30, triggers: [{type: cron, metadata: {timezone: UTC, start: '1 * "
                          "* * *', end: '3 * * * *', desiredReplicas: '1'}}]"),
      .app = "load = 1",
      .duration = "30m"}},
    {"vpa-hpa-conflict", {.hpa = USUAL_HPA, .manifests = VPA}},
    {"vpa-too-few-replicas", {.manifests = VPA}},
    {"keda-trigger-outdated",
     {.manifests =
          SCALED("minReplicaCount: 1, triggers: [{type: cpu, metadata: {type: Utilization, value: '60'}}]")}},
    {"keda-paused",
     {.manifests = SCALED_WITH("name: web, annotations: {autoscaling.keda.sh/paused: 'true'}", SQS)}},
    {"keda-idle-undone", {.manifests = SCALED("idleReplicaCount: 1, minReplicaCount: 3, " SQS)}},
    {"keda-fallback",
     {.manifests = SCALED("minReplicaCount: 1, fallback: {failureThreshold: 1, replicas: 1}, " RATE),
      .scenario = AT(60, "metrics_outage = '5m'")}},
    {"nothing-holds-requests",
     {.manifests = SCALED(RATE), .app = "load = curve.burst { at = 200, count = 100 }"}},
    {"sleeps-under-load",
     {.manifests = SCALED("triggers: [{type: redis, metadata: {listName: q, listLength: '5'}}]"),
      .app = "load = 2",
      .duration = "1h"}},
    {"annotation-ignored",
     {.manifests = CUSTOM("serving.knative.dev/v1", "Service",
                          "name: fn, labels: {autoscaling.knative.dev/min-scale: '3'}",
                          "template: {spec: {containers: [{image: fn}]}}")}},
    {"no-request", {.resources = "", .hpa = USUAL_HPA}},
    {"default-request",
     {.resources = "",
      .hpa = USUAL_HPA,
      .manifests = OBJECT("LimitRange", "limits: [{type: Container, defaultRequest: {cpu: 50m}}]")}},
    {"target-unreachable", {.resources = "limits: {cpu: 1}", .hpa = HPA_ON_CPU(1, 10, 95)}},
    {"wrong-target-type",
     {.hpa = HPA_ON(1, 20, EXTERNAL("type: Value, value: 100")),
      .app = "load = 500, metrics = { m = 'rps' }"}},
    {"metric-ignores-replicas", {.hpa = USUAL_HPA, .app = "load = 10, start = 1, idle_cpu = '600m'"}},
    {"metric-collapses",
     {.hpa = HPA_ON(1, 10, PER_POD("5")),
      .app = "load = 20, start = 5, workers = 5, wait_per_request = dist.fixed('1s'), metrics = { m = "
             "'backlog' }"}},
    {"metrics-missing", {.hpa = USUAL_HPA, .scenario = AT(60, "metrics_outage = '4m'")}},
    {"pod-refused",
     {.resources = "limits: {cpu: 2}",
      .manifests = OBJECT("LimitRange", "limits: [{type: Container, max: {cpu: 1}}]")}},
    {"quota-limited", {.manifests = OBJECT("ResourceQuota", "hard: {limits.cpu: 10}")}},
    {"node-disruption", {.scenario = NODES("karpenter", "expireAfter = '5m'")}},
    {"unschedulable", {.resources = "requests: {cpu: 5}", .scenario = NODES("none", "initial = 1")}},
    {"node-wait", {.scenario = NODES("cluster-autoscaler", "max = 5") ", " AT(60, "scale = 6")}},
    {"dependency-bound",
     {.app = "load = 100, calls = { { to = 'db' } }, workers = 8, max_waiting = 4",
      .scenario = DB("concurrency = 1"),
      .duration = "3m"}},
    {"connections-exhausted",
     {.deployment = "replicas: 2",
      .app = "load = 10, calls = { { to = 'db', pool = 5 } }",
      .scenario = DB("max_connections = 5")}},
    {"pool-too-small",
     {.app = "load = 100, calls = { { to = 'db', pool = 1, timeout = 1 } }",
      .scenario = DB(""),
      .duration = "3m"}},
    {"callee-degraded",
     {.manifests = TEXT_DEPLOYMENT("back", ""),
      .app = "load = 10, calls = { { to = 'back' } } }, back = { startup = 20",
      .scenario = AT(100, "kill_pods = 1, workload = 'back'")}},
    {"retry-amplification",
     {.app = "load = 10, retries = 2, calls = { { to = 'db', retries = 2 } }", .scenario = DB("")}},
    {"oom-killed", {.resources = "limits: {memory: 200Mi}", .app = "load = 10, memory = '300Mi'"}},
    {"evicted",
     {.app = "load = 10, memory = '10Gi'",
      .deployment = "replicas: 2",
      .scenario = NODES("none", "initial = 1")}},
    {"timeout-too-short", {.app = "load = 5, wait_per_request = dist.fixed('3s'), timeout = 2"}},
    {"probe-killed",
     {.probe = "periodSeconds: 1}, livenessProbe: {tcpSocket: {port: 80}", .app = "load = 0, startup = 45"}},
    {"sticky-connections",
     {.app = "load = curve.steps { {0, 50}, {60, 200} }, cpu_per_request = dist.fixed('10ms'), cores = 1, "
             "connection_lifetime = '10m'",
      .scenario = AT(30, "scale = 4")}},
    {"hot-canary",
     {.manifests = CUSTOM(
          "argoproj.io/v1alpha1", "Rollout", "name: web",
          "replicas: 10, workloadRef: {kind: Deployment, name: web}, strategy: {canary: {trafficRouting: "
          "{nginx: {}}, steps: [{setCanaryScale: {replicas: 1}}, {setWeight: 50}, {pause: {}}]}}"),
      .app = "load = 30, cores = 1, cpu_per_request = dist.fixed('100ms')",
      .scenario = AT(60, "rollout = true")}},
    {"running-jobs-subtracted",
     {.manifests = CUSTOM("keda.sh/v1alpha1", "ScaledJob", "name: mail",
                          "jobTargetRef: {template: {spec: {containers: [{name: c, image: c}]}}}, triggers: "
                          "[{type: redis, metadata: {listName: q, listLength: '1'}}]"),
      .app =
          "load = 0 }, mail = { load = curve.every { period = '5m' }, wait_per_request = dist.fixed('12m')",
      .duration = "30m"}},
    {"io-bound",
     {.hpa = USUAL_HPA,
      .app = "load = 200, workers = 10, wait_per_request = dist.fixed('199ms'), max_waiting = 50"}},
    {"memory-holds-replicas",
     {.hpa = HPA_ON(1, 6, MEMORY_METRIC), .app = "load = 1, start = 6, memory = '150Mi'", .duration = "20m"}},
    {"rollout-gap",
     {.deployment = "strategy: {type: Recreate}",
      .app = "load = 10, startup = 30",
      .scenario = AT(65, "rollout = true")}},
    {"no-prestop",
     {.deployment = "replicas: 2", .scenario = "control = { endpoint_delay = 5 }, " AT(100, "scale = 1")}},
    {"exits-on-sigterm",
     {.deployment = "replicas: 2",
      .app = "load = 10, on_sigterm = 'exit', wait_per_request = dist.fixed('8s')",
      .scenario = AT(100, "scale = 1")}},
    {"grace-too-short",
     {.app = "load = 10, wait_per_request = dist.fixed('1m'), timeout = '2m'",
      .scenario = AT(200, "rollout = true")}},
    {"pods-lost",
     {.deployment = "replicas: 2",
      .app = "load = 10, wait_per_request = dist.fixed('5s')",
      .scenario = AT(100, "kill_pods = 1")}},
    {"no-readiness-probe", {.probe = "", .app = "load = 10, startup = 30", .scenario = AT(100, "scale = 2")}},
    {"startup-spike",
     {.resources = "requests: {cpu: 200m}",
      .probe = "",
      .hpa = HPA_ON_CPU(2, 20, 50),
      .app = "load = curve.steps { {0, 180}, {60, 260} }, start = 2, startup = 90, startup_cpu = 1"}},
    {"wake-timeout",
     {.app = "wake = { hold = 20 }, startup = 45, load = curve.burst { at = 100, count = 1 }"}},
    {"concurrency-too-high",
     {.app = "load = 200, wait_per_request = '200ms', workers = 12, max_waiting = 60, start = 1, wake = {}"}},
    {"kept-awake", {.app = "wake = {}, load = curve.every { period = '1m' }", .duration = "1h"}},
    {"at-max-replicas", {.hpa = HPA_ON_CPU(1, 2, 10), .app = "load = 500"}},
    {"rate-limited", {.hpa = HPA_ON_CPU(1, 50, 2), .app = "load = 500, start = 1"}},
    {"slow-probe",
     {.probe = "periodSeconds: 30, initialDelaySeconds: 20",
      .app = "load = 10, startup = 2",
      .scenario = AT(100, "scale = 2")}},
    {"replicas-reset", {.deployment = "replicas: 2", .hpa = USUAL_HPA}},
    {"throttled", {.resources = "limits: {cpu: 100m}", .app = "load = 150"}},
    {"overloaded", {.app = BRIEF_OVERLOAD "max_waiting = 10"}},
    {"readiness-cascade", {.http_probe = true, .app = BRIEF_OVERLOAD}},
    {"retry-storm", {.app = BRIEF_OVERLOAD "timeout = 2, retries = 2"}},
    {"abandoned-work", {.app = BRIEF_OVERLOAD "timeout = 2"}},
    {"requests-dropped",
     {.app = "load = 70, cpu_per_request = '10ms', cores = 1, arrivals = 'poisson', max_waiting = 2"}},
    {"no-ready-pod", {.app = "load = 10, startup = 20", .scenario = AT(100, "kill_pods = 1")}},
    {"overshoot",
     {.app = "load = curve.step { from = 0, to = 40, at = 60 }, startup = 50, timeout = '5m', wake = { "
             "target_concurrency = 10, max = 100, hold = '5m' }",
      .duration = "20m"}},
    {"tolerance-ignored",
     {.hpa = USUAL_HPA ", behavior: {scaleUp: {tolerance: 0.01}}", .kubernetes = "1.34"}},
    {"flapping",
     {.hpa = HPA_ON_CPU(1, 20, 5),
      .app = "load = function(t) return t % 480 < 60 and 290 or 90 end",
      .duration = "1h"}},
    {"budget-keeps-nodes",
     {.deployment = "replicas: 3",
      .manifests = CUSTOM("policy/v1", "PodDisruptionBudget", "name: web",
                          "maxUnavailable: 0, selector: {matchLabels: {app: web}}"),
      .scenario = NODES("cluster-autoscaler", "initial = 3, max = 3"),
      .duration = "1h"}},
    {"held-by-tolerance",
     {.hpa = HPA_ON_CPU(1, 40, 50), .app = "load = 20 * 544, start = 20", .duration = "30m"}},
    {"held-by-rounding",
     {.hpa = HPA_ON_CPU(1, 10, 60), .app = "load = 2 * 355, start = 2", .duration = "30m"}},
    {"trace-too-coarse", {.hpa = USUAL_HPA, .trace = "t,rps\n0,10\n300,20\n600,10\n"}},
    {"no-node-model", {.resources = "limits: {cpu: 1, nvidia.com/gpu: 1}", .hpa = USUAL_HPA}},
};

bool code_is_raised(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(EXAMPLES); i++) {
        if (g_str_equal(EXAMPLES[i].code, code)) {
            g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &EXAMPLES[i].run, NULL);
            return finding_with_code(findings, code) != NULL;
        }
    }
    return false;
}
