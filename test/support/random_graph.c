#include "test/support/random_graph.h"

static void append_workload(GString *text, Random *random, uint32_t number)
{
    const double request_cores = NUMBER(random, 0.25, 0.5),
                 limit_cores = request_cores * NUMBER(random, 1, 2, 4);
    const char *hook = TEXT(random, "", "lifecycle: {preStop: {sleep: {seconds: 5}}}, ");
    g_string_append_printf(
        text,
        "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: s%u}, spec: {selector: {matchLabels: "
        "{app: "
        "s%u}}, template: {metadata: {labels: {app: s%u}}, spec: {containers: [{name: app, image: 'shop:1', "
        "readinessProbe: {httpGet: {port: 80}, periodSeconds: 5}, %sresources: {requests: {cpu: %g}, limits: "
        "{cpu: %g}}}]}}}}\n",
        number, number, number, hook, request_cores, limit_cores);
    g_string_append_printf(
        text,
        "---\n{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: s%u}, spec: "
        "{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: s%u}, minReplicas: 2, maxReplicas: "
        "40, "
        "targetCPUUtilizationPercentage: %g}}\n",
        number, number, NUMBER(random, 50, 70));
}

static void append_call(GString *text, Random *random, const char *callee)
{
    g_string_append_printf(text, "{ to = '%s', ", callee);
    g_string_append(text, TEXT(random, "", "", "per_request = 0.3, ", "per_request = 1.5, ",
                               "per_request = 2, parallel = true, "));
    g_string_append(text,
                    TEXT(random, "", "", "timeout = 3, retries = 1, ", "timeout = 2, optional = true, "));
    g_string_append(text, TEXT(random, "}, ", "pool = 16 }, "));
}

static void append_app(GString *text, Random *random, uint32_t number, const uint32_t *callers,
                       uint32_t count)
{
    g_string_append_printf(text, "cpu_per_request = %g, ", NUMBER(random, 0.002, 0.004, 0.008));
    g_string_append(text, TEXT(random, "", "wait_per_request = 0.02, "));
    g_string_append(text, TEXT(random, "", "runtime = 'node', ", "runtime = 'go', ",
                               "runtime = 'gunicorn', workers = 24, "));
    g_string_append(text, TEXT(random, "startup = 5, calls = { ", "startup = 30, calls = { "));
    for (uint32_t callee = number + 1; callee < count; callee++) {
        g_autofree char *name = g_strdup_printf("s%u", callee);
        if (callers[callee] == number || random_below(random, 5) == 0) {
            append_call(text, random, name);
        }
    }
    if (number + 1 == count || random_below(random, 3) == 0) {
        append_call(text, random, "db");
    }
    g_string_append(text, "} },\n");
}

void random_graph(Random *random, int duration_s, char **manifests, char **scenario)
{
    const uint32_t count = 2 + random_below(random, 3);
    uint32_t callers[4] = {0};
    GString *objects = g_string_new(NULL), *text = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        callers[i] = i > 0 ? random_below(random, i) : 0;
        append_workload(objects, random, i);
    }
    g_string_append_printf(text, "local low, span = %g, %d\n", NUMBER(random, 40, 60), duration_s);
    g_string_append_printf(
        text, "return { duration = span, dependencies = { db = { time = 0.004, concurrency = %g } },\n",
        NUMBER(random, 4, 16));
    g_string_append(
        text, TEXT(random, "", "", "events = { { at = span // 2, rollout = true, workload = 's1' } },\n",
                   "events = { { at = span // 2, kill_pods = 1, workload = 's1' } },\n",
                   "events = { { at = span // 2, set = { ['dependencies.db.time'] = 0.006 } } },\n"));
    g_string_append_printf(
        text, "apps = {\ns0 = { load = %s,\n",
        TEXT(random, "curve.sine { low = low, high = 2 * low, period = span }",
             "curve.ramp { from = low, to = 2 * low, over = span } * curve.noise { sd = '5%' }",
             "curve.spike { base = low, peak = 6 * low, at = span // 3, hold = span // 15 }"));
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0) {
            g_string_append_printf(text, "s%u = { ", i);
        }
        append_app(text, random, i, callers, count);
    }
    *manifests = g_string_free(objects, FALSE);
    *scenario = g_string_free(g_string_append(text, "} }\n"), FALSE);
}
