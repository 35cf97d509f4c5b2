/* flow against requests, on random scenarios of the kind that users bring. A run is one draw of chance, so
 * each engine runs on several seeds, and their means must agree within what those seeds differ by, plus an
 * allowance for flow's tables. */
#include <criterion/criterion.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

#include "sim/engine/workload.h"
#include "test/support/random_graph.h"
#include "test/support/small_run.h"
#include "test/support/spec_from_text.h"
#include "test/support/traffic_bench.h"

enum {
    CASES = 16,
    GRAPH_CASES = 6,
    SEEDS = 8,
    DURATION_S = 2400
};

#define FALSE_ALARM 1e-4 /* of one comparison */

/* The engines differ only in the steps that are looked up, so the tables' error bounds the bias. */
#define BIAS (3 * BENCH_TABLE_ERROR)
#define FAILED_SHARE_BIAS 1e-4

typedef enum {
    BY_HPA,
    BY_KEDA_ON_RATE,
    BY_KEDA_ON_QUEUE,
    BY_PROXY,
    SCALER_KINDS,
} ScalerKind;

typedef struct {
    ScalerKind scaler;
    double request_cores, limit_cores; /* 0: no limit */
    double cpu_s, io_s, workers;
    double low_rps, high_rps;
    double pod_rps; /* on the autoscaler's target */
} Shape;

static Shape draw_shape(Random *random, ScalerKind scaler)
{
    Shape shape = {.scaler = scaler};
    shape.request_cores = NUMBER(random, 0.25, 0.5, 1);
    shape.limit_cores = shape.request_cores * NUMBER(random, 0, 1, 2, 2);
    shape.cpu_s = NUMBER(random, 0.004, 0.008, 0.015);
    shape.io_s = NUMBER(random, 0, 0, 0.02, 0.1);
    shape.workers = NUMBER(random, 16, 64);
    shape.low_rps = NUMBER(random, 40, 80);
    shape.high_rps = shape.low_rps * NUMBER(random, 1.5, 2, 3);
    shape.pod_rps = NUMBER(random, 0.5, 0.7) *
                    fmin(shape.request_cores / shape.cpu_s, shape.workers / (shape.cpu_s + shape.io_s));
    return shape;
}

static void append_autoscaler(GString *text, const Shape *shape)
{
    if (shape->scaler == BY_HPA) {
        g_string_append_printf(
            text,
            "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {"
            "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, "
            "maxReplicas: 60,"
            " metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, "
            "averageUtilization: %.0f}}}]}}\n",
            100 * shape->pod_rps * shape->cpu_s / shape->request_cores);
    } else if (shape->scaler != BY_PROXY) {
        g_string_append_printf(
            text,
            "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {"
            "scaleTargetRef: {name: web}, minReplicaCount: 2, maxReplicaCount: 60, triggers: [{%s: "
            "'%.0f'}}]}}\n",
            shape->scaler == BY_KEDA_ON_RATE
                ? "type: prometheus, metadata: {serverAddress: p, query: "
                  "'sum(rate(http_requests_total[1m]))', threshold"
                : "type: rabbitmq, metadata: {queueName: q, mode: QueueLength, value",
            shape->scaler == BY_KEDA_ON_RATE ? shape->pod_rps : shape->workers);
    }
}

static char *draw_manifests(Random *random, const Shape *shape)
{
    GString *text = g_string_new(
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: "
        "web}},"
        " template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1',"
        " readinessProbe: {httpGet: {port: 80}, periodSeconds: 5},\n");
    g_string_append(text,
                    TEXT(random, "", "livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 60}, "));
    g_string_append(text, TEXT(random, "", "lifecycle: {preStop: {sleep: {seconds: 5}}}, "));
    g_string_append_printf(text, "resources: {requests: {cpu: %g}", shape->request_cores);
    if (shape->limit_cores > 0) {
        g_string_append_printf(text, ", limits: {cpu: %g}", shape->limit_cores);
    }
    g_string_append(text, "}}]}}}}\n");
    append_autoscaler(text, shape);
    return g_string_free(text, FALSE);
}

static char *draw_scenario(Random *random, const Shape *shape)
{
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "local low, high, cpu = %g, %g, %g\n", shape->low_rps, shape->high_rps,
                           shape->cpu_s);
    g_string_append_printf(text, "return { duration = %d, %s\napps = { web = {\n", DURATION_S,
                           TEXT(random, "", "", "events = { { at = 1800, rollout = true } },",
                                "events = { { at = 1800, kill_pods = 1 } },"));
    g_string_append_printf(
        text, "load = %s,\n",
        TEXT(random, "curve.sine { low = low, high = high, period = 2400 }",
             "curve.ramp { from = low, to = high, over = 2000 } * curve.noise { sd = '5%' }",
             "curve.spike { base = low, peak = high, at = 600, rise = 180, hold = 500 }",
             "curve.spike { base = low, peak = 8 * low, at = 900, hold = 180 }"));
    g_string_append_printf(text, "wait_per_request = %g, workers = %g,\n", shape->io_s, shape->workers);
    g_string_append(text, TEXT(random, "cpu_per_request = cpu, ",
                               "cpu_per_request = dist.lognormal { mean = cpu, cv = 0.5 }, "));
    g_string_append(text,
                    TEXT(random, "", "runtime = 'node', ", "runtime = 'gunicorn', ", "runtime = 'go', "));
    g_string_append(text, TEXT(random, "startup = 5, ", "startup = 30, ",
                               "startup = 15, warmup = { duration = 60, slowdown = 2 }, "));
    g_string_append(
        text, TEXT(random, "", "", "timeout = 5, ", "timeout = 5, retries = 1, ", "max_waiting = 100, "));
    g_string_append(text, TEXT(random, "", "", "balance = 'round_robin', ", "balance = 'least_request', ",
                               "connection_lifetime = 60, "));
    if (shape->scaler == BY_PROXY) {
        g_string_append_printf(text, "wake = { target_concurrency = %g, max = 60 }, ",
                               ceil(shape->pod_rps * (shape->cpu_s + shape->io_s)));
    }
    g_string_append(text, "} } }\n");
    return g_string_free(text, FALSE);
}

typedef enum {
    LOG_REQUESTS,
    LOG_P50,
    LOG_P95,
    LOG_COST,
    FAILED_SHARE,
    QUANTITIES,
} Compared;

static const char *const NAMES[QUANTITIES] = {"log requests", "log p50", "log p95", "log cost",
                                              "failed share"};

static void run_stats(const Spec *spec, EngineChoice engine, uint64_t seed, double *stats)
{
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = engine, .seed = seed});
    stats[LOG_REQUESTS] = log(result->workloads[0].requests);
    stats[LOG_P50] = log(result->latency.p50_s);
    stats[LOG_P95] = log(result->latency.p95_s);
    stats[LOG_COST] = log(result->cost);
    stats[FAILED_SHARE] = result->failed_share;
}

static void count_steady(void *context, const World *world, TimeMs now_ms)
{
    *(double *)context += now_ms > 0 && traffic_is_steady(world->workloads[0].traffic);
}

static double looked_up_share(const Spec *spec)
{
    double seconds = 0;
    const Observer observer = {.context = &seconds, .tick_ms = SECOND_MS, .tick = count_steady};
    cr_assert(run_simulate(spec, TRAFFIC_FLOW, 1, &observer, 1, NULL));
    return seconds / DURATION_S;
}

/* A paired t-test, since one seed gives both engines the same load and phases. Sets the mean differences,
 * and returns the mean share that failed. */
static double compare_engines(const Spec *spec, const char *description, double *means)
{
    double differences[QUANTITIES][SEEDS], failed_share = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        double flow[QUANTITIES], requests[QUANTITIES];
        run_stats(spec, ENGINE_FLOW, seed + 1, flow);
        run_stats(spec, ENGINE_REQUESTS, seed + 1, requests);
        failed_share += requests[FAILED_SHARE] / SEEDS;
        for (Compared stat = 0; stat < QUANTITIES; stat++) {
            differences[stat][seed] = flow[stat] - requests[stat];
        }
    }
    for (Compared stat = 0; stat < QUANTITIES; stat++) {
        const double error = gsl_stats_sd(differences[stat], 1, SEEDS) / sqrt(SEEDS);
        const double margin = (stat == FAILED_SHARE ? FAILED_SHARE_BIAS : BIAS) +
                              gsl_cdf_tdist_Qinv(FALSE_ALARM / 2, SEEDS - 1) * error;
        means[stat] = gsl_stats_mean(differences[stat], 1, SEEDS);
        cr_expect(fabs(means[stat]) <= margin, "flow's %s is off by %.3g, more than %.3g, in\n%s",
                  NAMES[stat], means[stat], margin, description);
    }
    return failed_share;
}

typedef struct {
    char *manifests, *scenario;
} Drawn;

static Drawn draw_service(Random *random, uint64_t number)
{
    const Shape shape = draw_shape(random, number % 2 ? BY_HPA : (ScalerKind)(number / 2 % SCALER_KINDS));
    char *manifests = draw_manifests(random, &shape);
    return (Drawn){manifests, draw_scenario(random, &shape)};
}

static Drawn draw_graph(Random *random, uint64_t number G_GNUC_UNUSED)
{
    Drawn drawn;
    random_graph(random, DURATION_S, &drawn.manifests, &drawn.scenario);
    return drawn;
}

/* One case alone can be too noisy to show an error, so the typical one must also be close. */
static void expect_agreement(Drawn (*draw)(Random *random, uint64_t number), size_t cases)
{
    double sizes[QUANTITIES][CASES];
    size_t mostly_looked_up = 0, overloaded = 0;
    for (uint64_t i = 0; i < cases; i++) {
        Random random = random_stream(i);
        const Drawn drawn = draw(&random, i);
        g_autofree char *manifests = drawn.manifests;
        g_autofree char *scenario = drawn.scenario;
        g_autofree char *description = g_strconcat(manifests, scenario, NULL);
        g_autoptr(Spec) spec = spec_from_text(manifests, scenario, NULL);
        double means[QUANTITIES];
        const double failed_share = compare_engines(spec, description, means);
        overloaded += failed_share > 0.01;
        means[FAILED_SHARE] /=
            failed_share + FAILED_SHARE_BIAS / BENCH_TABLE_ERROR; /* relative, as the others */
        for (Compared stat = 0; stat < QUANTITIES; stat++) {
            sizes[stat][i] = fabs(means[stat]);
        }
        mostly_looked_up += looked_up_share(spec) > 0.5;
    }
    cr_expect_gt(mostly_looked_up, cases / 2);
    cr_expect_gt(overloaded, 0, "no case puts an overload to the test");
    for (Compared stat = 0; stat < QUANTITIES; stat++) {
        const double median = gsl_stats_median(sizes[stat], 1, cases);
        cr_expect(median <= BENCH_TABLE_ERROR, "%s is typically off by %.3g", NAMES[stat], median);
    }
}

Test(engines, agree_on_random_scenarios)
{
    expect_agreement(draw_service, CASES);
}

Test(engines, agree_on_random_graphs)
{
    expect_agreement(draw_graph, GRAPH_CASES);
}
