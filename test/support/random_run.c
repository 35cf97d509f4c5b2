#include "test/support/random_run.h"

#include "models/base/random.h"
#include "test/support/small_run.h"

#define PICK(random, ...)                                                                                    \
    pick(random, (const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))

static const char *pick(Random *random, const char *const *choices, size_t count)
{
    return choices[random_below(random, (uint32_t)count)];
}

static void add(GString *text, const char *field)
{
    g_string_append_printf(text, *field ? "%s, " : "%s", field);
}

static void add_load(GString *app, Random *random)
{
    add(app, PICK(random, "load = 40", "load = curve.spike { base = 5, peak = 150, at = 60, hold = 120 }",
                  "load = curve.sine { low = 0, high = 90, period = 200 } * curve.noise { sd = 0.3 }",
                  "load = curve.burst { at = 100, count = 900 } + curve.every { period = 7, count = 2 }"));
    add(app, PICK(random, "cpu_per_request = '30ms'", "cpu_per_request = dist.fixed('8ms')",
                  "cpu_per_request = dist.lognormal { mean = '50ms', cv = 2 }"));
    add(app, PICK(random, "", "wait_per_request = '300ms'", "wait_per_request = dist.fixed('4s')"));
    add(app, PICK(random, "", "arrivals = 'poisson'"));
    add(app, PICK(random, "", "balance = 'random'", "balance = 'least_request'", "connection_lifetime = 40"));
}

static char *random_app(Random *random)
{
    GString *app = g_string_new(NULL);
    add_load(app, random);
    add(app, PICK(random, "", "", "kind = 'queue'"));
    add(app, PICK(random, "", "workers = 1", "workers = 12"));
    add(app, PICK(random, "", "max_waiting = 0", "max_waiting = 30"));
    add(app, PICK(random, "", "timeout = 1", "timeout = 2, abandoned = 'served'"));
    add(app, PICK(random, "", "", "retries = 2"));
    add(app, PICK(random, "", "startup = 25, startup_cpu = 1", "warmup = { duration = 30, slowdown = 3 }"));
    add(app, PICK(random, "", "probes = 'shared'"));
    add(app, PICK(random, "", "memory = { base = '200Mi', leak = '6Gi' }",
                  "memory = { base = '100Mi', per_request = '5Mi', release = 20 }"));
    add(app, PICK(random, "", "start = 'fresh'", "start = 5, pod_age = 7"));
    add(app, PICK(random, "",
                  "containers = { proxy = { injected = true, idle_cpu = '20m', "
                  "cpu_per_request = '2ms', requests = { cpu = '50m' } } }"));
    add(app,
        PICK(random, "metrics = { m = 'rps' }", "metrics = { m = 'inflight' }", "metrics = { m = 'latency' }",
             "metrics = { m = { source = 'backlog', needs_pods = true } }"));
    return g_string_free(app, FALSE);
}

static char *random_scenario(Random *random)
{
    GString *scenario = g_string_new(NULL);
    add(scenario, PICK(random, "", "control = {}"));
    const char *cluster = PICK(
        random, "", "cluster = { autoscaler = 'none', pools = { { cpu = 2, memory = '1Gi', initial = 2 } } }",
        "cluster = { ['scale-down-unneeded-time'] = 20, ['scale-down-delay-after-add'] = 0, "
        "pools = { { cpu = 2, memory = '2Gi', max = 5, boot = 20 } } }",
        "cluster = { autoscaler = 'karpenter', pools = { { cpu = 2, memory = '2Gi', max = 5, boot = 20 } } "
        "}");
    add(scenario, cluster);
    g_string_append(scenario, "events = { ");
    for (int i = 0; i < 4; i++) {
        g_string_append_printf(scenario, "{ at = %.1f, ", random_below(random, 3500) / 10.0);
        add(scenario, PICK(random, "rollout = true", "scale = 0", "scale = 7", "kill_pods = 2",
                           "apply = true", "metrics_outage = 50", "set = { ['requests.cpu'] = '300m' }",
                           "set = { ['app.cpu_per_request'] = '20ms', ['app.workers'] = 3 }",
                           *cluster ? "kill_nodes = 1" : "kill_pods = 9"));
        g_string_append(scenario, "}, ");
    }
    g_string_append(scenario, "}");
    return g_string_free(scenario, FALSE);
}

#define VPA(mode)                                                                                            \
    "\n---\n{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, "        \
    "spec: {targetRef: {kind: Deployment, name: web}, updatePolicy: {updateMode: " mode "}}}"

Spec *random_run_spec(uint64_t seed, char **description)
{
    Random random = random_stream(seed);
    g_autofree char *app = random_app(&random);
    g_autofree char *scenario = random_scenario(&random);
    SmallRun run = {.app = app, .scenario = scenario, .duration = "6m"};
    run.resources = PICK(&random, "requests: {cpu: 500m, memory: 256Mi}",
                         "requests: {cpu: 200m, memory: 128Mi}, limits: {cpu: 700m, memory: 400Mi}");
    run.probe = PICK(&random, "", "periodSeconds: 2",
                     "initialDelaySeconds: 5}, livenessProbe: {tcpSocket: {port: 80}");
    run.deployment = PICK(&random, "replicas: 2", "replicas: 3, minReadySeconds: 10",
                          "replicas: 2, strategy: {type: Recreate}");
    run.hpa =
        PICK(&random, NULL, HPA_ON_CPU(1, 12, 60),
             HPA_ON(1, 8,
                    "{type: Pods, pods: {metric: {name: m}, target: {type: AverageValue, averageValue: 5}}}"),
             HPA_ON(0, 8,
                    "{type: External, external: {metric: {name: m}, target: {type: AverageValue, "
                    "averageValue: 5}}}") ", behavior: {scaleDown: {stabilizationWindowSeconds: 20}}");
    run.manifests =
        PICK(&random, "", "",
             "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 4}}}");
    g_autofree char *manifests =
        g_strconcat(run.manifests, PICK(&random, "", "", VPA("Recreate"), VPA("InPlaceOrRecreate")), NULL);
    run.manifests = manifests;
    *description = g_strjoin("\n", app, scenario, run.resources, run.probe, run.deployment, run.manifests,
                             run.hpa, NULL);
    return small_run_spec(&run, NULL);
}
