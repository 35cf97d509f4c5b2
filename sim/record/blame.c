#include "sim/record/blame.h"

/* The codes that tell why there were too many changes, or too many pods. */
static const char *const RESTLESS[] = {"flapping", "startup-spike", "two-autoscalers", "replicas-reset",
                                       NULL};
static const char *const COSTLY[] = {"memory-holds-replicas",   "kept-awake",         "startup-spike",
                                     "metric-ignores-replicas", "wrong-target-type",  "default-request",
                                     "held-by-rounding",        "budget-keeps-nodes", NULL};

/* Of service: the warnings that do not harm it, and the infos that can. */
static const char *const HARMLESS[] = {"memory-holds-replicas", "kept-awake", "startup-spike",
                                       "budget-keeps-nodes",    "flapping",   NULL};
static const char *const HARMFUL[] = {"at-max-replicas", "quota-limited",    "unschedulable",     "node-wait",
                                      "metrics-missing", "rate-limited",     "slow-probe",        "throttled",
                                      "io-bound",        "overloaded",       "no-ready-pod",      "pods-lost",
                                      "grace-too-short", "requests-dropped", "timeout-too-short", NULL};

/* These lose requests, and make none slower. */
static const char *const LOSING[] = {"no-prestop", "no-readiness-probe", "timeout-too-short", NULL};

const Expectation *blame_miss(const Result *result)
{
    for (guint i = 0; result->spec->picked && i < result->checks->len; i++) {
        const Expectation *outcome = &g_array_index(result->checks, Check, i).outcome;
        if (!outcome->met && g_strcmp0(outcome->judged, result->spec->picked) == 0) {
            return outcome;
        }
    }
    for (guint i = 0; i < result->expectations->len; i++) {
        const Expectation *expectation = &g_array_index(result->expectations, Expectation, i);
        if (!expectation->met) {
            return expectation;
        }
    }
    return NULL;
}

bool blame_workload_misses(const Result *result, const WorkloadResult *workload)
{
    for (guint i = 0; i < result->checks->len; i++) {
        const Check *check = &g_array_index(result->checks, Check, i);
        if (!check->outcome.met && &result->workloads[check->workload] == workload) {
            return true;
        }
    }
    return false;
}

static bool explains(const Finding *finding, const Expectation *miss)
{
    if (miss->idle) {
        return g_str_equal(finding->code, "series-left-out");
    }
    if (!finding->workload || (miss->judged && !g_str_equal(finding->workload, miss->judged))) {
        return false;
    }
    if (!expect_is_about_service(miss->kind)) {
        return g_strv_contains(miss->kind == STAT_COST ? COSTLY : RESTLESS, finding->code);
    }
    /* Without a latency, nothing was served. */
    const bool is_slow = miss->kind <= STAT_P99 && !isnan(miss->value);
    if (is_slow && g_strv_contains(LOSING, finding->code)) {
        return false;
    }
    return finding->level == LEVEL_INFO ? g_strv_contains(HARMFUL, finding->code)
                                        : !g_strv_contains(HARMLESS, finding->code);
}

/* They are in order of level, and within it causes come before their symptoms. */
const Finding *blame_finding(const GPtrArray *findings, const Expectation *miss)
{
    for (guint i = 0; i < findings->len; i++) {
        if (explains(findings->pdata[i], miss)) {
            return findings->pdata[i];
        }
    }
    return NULL;
}
