/* Over random set-ups of mixed faults: whenever requests fail a finding says why, causes come before their
 * symptoms, and each fix that is shown does what it says when it is given as flags. */
#include <string.h>

#include "sim/study/fixes.h"
#include "test/support/finding_cases.h"
#include "test/support/spec_from_text.h"

enum {
    CASES = 100,
    GRAPH_CASES = 24
};

#define ONE_OF(random, ...)                                                                                  \
    one_of(random, (const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))

static const char *one_of(GRand *random, const char *const *choices, size_t count)
{
    return choices[g_rand_int_range(random, 0, (gint32)count)];
}

static char *random_app(GRand *random)
{
    GString *app = g_string_new("cores = 1, arrivals = 'poisson', cpu_per_request = dist.fixed('10ms'), ");
    g_string_append(app, ONE_OF(random, "load = 30, ", "load = 170, ",
                                "load = curve.steps { {0, 30}, {100, 250}, {250, 30} }, "));
    g_string_append(app, ONE_OF(random, "", "startup = 20, ", "startup = 25, startup_cpu = 1, ",
                                "warmup = { duration = 40, slowdown = 3 }, "));
    g_string_append(app, ONE_OF(random, "", "", "wait_per_request = '100ms', workers = 5, ",
                                "wait_per_request = '20s', "));
    g_string_append(app, ONE_OF(random, "", "max_waiting = 3, ", "timeout = 1, abandoned = 'dropped', ",
                                "timeout = 1, retries = 2, "));
    g_string_append(app, ONE_OF(random, "", "", "probes = 'separate', ", "connection_lifetime = '5m', "));
    g_string_append(app, ONE_OF(random, "", "", "memory = { base = '100Mi', leak = '2Gi' }",
                                "memory = { base = '100Mi', per_request = '10Mi', release = 'never' }"));
    return g_string_free(app, FALSE);
}

#define SCALED(spec)                                                                                         \
    "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: "      \
    "{name: web}, " spec "}}"

typedef struct {
    int shown, failing, mended; /* fixes; runs that fail over 1%; those of them in which a fix halves that */
} Counts;

static bool is_fact_about_the_app(const char *setting)
{
    return g_regex_match_simple(
        "^(\\w+:)?app\\.(?!max_waiting|timeout|retries|connection_lifetime|metrics|wake|"
        "calls\\[\\d+\\]\\.(timeout|retries|pool))|^dependencies\\.\\w+\\.time",
        setting, 0, 0);
}

static const Finding *same_fault(const GPtrArray *findings, const Finding *finding)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *other = findings->pdata[i];
        if (other->id == finding->id && g_strcmp0(other->workload, finding->workload) == 0 &&
            g_strcmp0(other->callee, finding->callee) == 0) {
            return other;
        }
    }
    return NULL;
}

/* Requests that failed by a call have a finding about calls in their own workload. */
static void check_failed_calls(const Result *result, guint32 seed)
{
    for (size_t i = 0; i < result->workload_count; i++) {
        double explained = 0;
        for (guint k = 0; k < result->findings->len; k++) {
            const Finding *finding = result->findings->pdata[k];
            const bool is_own = g_strcmp0(finding->workload, result->workloads[i].name) == 0;
            explained += is_own && finding->callee ? finding->failed : 0;
        }
        cr_expect_geq(explained + 1, result->workloads[i].failed_by[FAILURE_CALL_FAILED], "seed %u", seed);
    }
}

static void check_fix(const SmallRun *run, const Result *before, const Finding *finding, guint32 seed)
{
    g_autoptr(Spec) spec = small_run_spec(run, finding->settings);
    g_autoptr(Result) after = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    cr_expect_leq(after->failed, before->failed, "seed %u: %s", seed, finding->code);
    cr_expect(after->failed == finding->tried->failed && after->cost == finding->tried->cost, "seed %u: %s",
              seed, finding->code);
    const Finding *left = same_fault(after->findings, finding);
    cr_expect(!left || left->level > finding->level || left->failed < finding->failed ||
                  left->extent < finding->extent,
              "seed %u: %s is no better", seed, finding->code);
    for (char **setting = finding->settings; *setting; setting++) {
        cr_expect_not(is_fact_about_the_app(*setting), "seed %u: %s", seed, *setting);
    }
}

static void check_case(const SmallRun *run, guint32 seed, Counts *counts)
{
    g_autoptr(Inputs) inputs = small_run_inputs(run, NULL);
    g_autoptr(Spec) spec = inputs_resolve(inputs, NULL, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    const RunSource source = {.inputs = inputs, .engine = ENGINE_FLOW};
    fixes_try(result, &source, FIXES_ALL);
    check_failed_calls(result, seed);
    bool warned = false, mended = false;
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        guint place = 0;
        warned |= finding->level != LEVEL_INFO;
        cr_expect(!finding->caused_by ||
                      (g_ptr_array_find(result->findings, finding->caused_by, &place) && place < i),
                  "seed %u", seed);
        cr_expect(!strstr(finding->message, " - ") && !strstr(finding->message, "inf "), "seed %u: %s", seed,
                  finding->message);
        for (guint k = 0; k < finding->fixes->len; k++) {
            g_auto(GStrv) settings = fix_settings(finding->fixes->pdata[k]);
            g_autoptr(Spec) accepted = fixes_resolve(&source, (const char *const *)settings);
            cr_expect(accepted, "seed %u: %s is refused", seed, settings[0]);
        }
        if (finding->settings[0]) {
            check_fix(run, result, finding, seed);
            counts->shown++;
            mended |= finding->tried->failed <= result->failed / 2;
        }
    }
    if (result->failed_share > 0.01 && !mended) {
        cr_log_info("seed %u: no fix halves %.0f failures after %s", seed, result->failed,
                    ((const Finding *)result->findings->pdata[0])->message);
    }
    counts->failing += result->failed_share > 0.01;
    counts->mended += result->failed_share > 0.01 && mended;
    cr_expect(result->failed < 1 || result->findings->len > 0, "seed %u: no finding for %s", seed, run->app);
    cr_expect(result->failed_share <= 0.005 || warned, "seed %u: no warning for %s", seed, run->app);
}

Test(findings, no_failure_goes_unexplained_and_fixes_work)
{
    Counts counts = {0};
    for (guint32 seed = 1; seed <= CASES; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *app = random_app(random);
        SmallRun run = {.app = app, .http_probe = true};
        run.resources = ONE_OF(random, NULL, "limits: {cpu: 500m, memory: 256Mi}",
                               "requests: {cpu: 200m, memory: 128Mi}");
        run.probe = ONE_OF(random, NULL, NULL, "", "periodSeconds: 5}, livenessProbe: {httpGet: {port: 80}");
        run.deployment =
            ONE_OF(random, "replicas: 1", "replicas: 4", "replicas: 3, strategy: {type: Recreate}");
        run.hpa = ONE_OF(random, NULL, HPA_ON_CPU(1, 3, 70), HPA_ON_CPU(2, 20, 60));
        run.manifests =
            run.hpa ? NULL
                    : ONE_OF(random, NULL,
                             SCALED("minReplicaCount: 1, maxReplicaCount: 9, triggers: [{type: prometheus, "
                                    "metadata: {threshold: '70', query: 'sum(rate(requests[1m]))'}}]"));
        run.scenario = ONE_OF(random, NULL, "events = { { at = 300, rollout = true } }",
                              "events = { { at = 300, kill_pods = 2 } }",
                              "events = { { at = 300, kill_nodes = 1 } }, cluster = { pools = { { cpu = 2, "
                              "memory = '1Gi', max = 4 } } }");
        check_case(&run, seed, &counts);
    }
    cr_log_info("%d fixes; %d of %d failing runs mended", counts.shown, counts.mended, counts.failing);
    /* Showing no fix at all would pass the rest. */
    cr_expect_gt(2 * counts.mended, counts.failing);
}

Test(findings, nor_in_a_graph_of_calls)
{
    Counts counts = {0};
    for (guint32 seed = 1; seed <= GRAPH_CASES; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const char *front =
            ONE_OF(random, "", "workers = 4, timeout = 2,", "workers = 20, timeout = 3, retries = 1,");
        const char *to_back =
            ONE_OF(random, "", "timeout = 1, retries = 2", "timeout = '60ms'", "pool = 1", "optional = true");
        const char *back =
            ONE_OF(random, "", "cpu_per_request = '80ms', cores = 1,", "workers = 1, max_waiting = 2,");
        const char *to_db =
            ONE_OF(random, "", "pool = 4", "timeout = 1, retries = 1", "per_request = 2, parallel = true");
        const char *db = ONE_OF(random, "time = '5ms'", "time = '70ms', concurrency = 1",
                                "time = '30ms', max_connections = 3");
        const char *event = ONE_OF(random, "", "{ at = 100, kill_pods = 1, workload = 'back' }",
                                   "{ at = 100, scale = 3, workload = 'back' }");
        g_autofree char *app =
            g_strdup_printf("load = curve.steps { {0, 5}, {60, 20} }, %s calls = { { to = 'back', %s } } }, "
                            "back = { startup = 10, %s calls = { { to = 'db', %s } }",
                            front, to_back, back, to_db);
        g_autofree char *scenario =
            g_strdup_printf("dependencies = { db = { %s } }, events = { %s }", db, event);
        const SmallRun run = {.app = app,
                              .http_probe = true,
                              .scenario = scenario,
                              .duration = "4m",
                              .manifests = TEXT_DEPLOYMENT("back", "requests: {cpu: 1}")};
        check_case(&run, seed, &counts);
    }
    cr_log_info("%d fixes; %d of %d failing runs mended", counts.shown, counts.mended, counts.failing);
    cr_expect_gt(2 * counts.mended, counts.failing);
}
