#include "sim/record/blame.h"

#include "sim/spec/gaps.h"

void blame_withhold_fixes(GPtrArray *findings, const Spec *spec)
{
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        if (gaps_name_workload(spec, finding->workload)) {
            g_ptr_array_set_size(finding->fixes, 0);
            finding_show_fix(finding, FIX_UNTRIED, NULL, NULL);
        }
    }
}

const Expectation *blame_miss(const Result *result)
{
    for (guint i = 0; result->spec->picked && i < result->checks->len; i++) {
        const Expectation *outcome = &g_array_index(result->checks, Check, i).outcome;
        if (blame_is_miss(outcome) && g_strcmp0(outcome->judged, result->spec->picked) == 0) {
            return outcome;
        }
    }
    for (guint i = 0; i < result->expectations->len; i++) {
        const Expectation *expectation = &g_array_index(result->expectations, Expectation, i);
        if (blame_is_miss(expectation)) {
            return expectation;
        }
    }
    return NULL;
}

bool blame_workload_misses(const Result *result, const WorkloadResult *workload)
{
    for (guint i = 0; i < result->checks->len; i++) {
        const Check *check = &g_array_index(result->checks, Check, i);
        if (blame_is_miss(&check->outcome) && &result->workloads[check->workload] == workload) {
            return true;
        }
    }
    return false;
}

static bool explains(const Finding *finding, const Expectation *miss)
{
    if (miss->idle) {
        return finding->id == CODE_SERIES_LEFT_OUT;
    }
    if (!finding->workload || (miss->judged && !g_str_equal(finding->workload, miss->judged))) {
        return false;
    }
    /* Without a latency, nothing was served. */
    const bool is_slow = stat_is_latency(miss->kind) && !isnan(miss->value);
    const Harm harm = stat_is_spending(miss->kind)      ? HARMS_COST
                      : miss->kind == STAT_SCALE_EVENTS ? HARMS_STABILITY
                      : is_slow                         ? HARMS_LATENCY
                                                        : HARMS_SERVICE;
    /* An info that measured nothing is only about the manifest. */
    const bool measured = finding->level != LEVEL_INFO || finding->periods.count > 0 || finding->extent > 0;
    return measured && (finding->kind.harms & harm);
}

const Finding *blame_finding(const GPtrArray *findings, const Expectation *miss)
{
    for (guint i = 0; i < findings->len; i++) {
        if (explains(findings->pdata[i], miss)) {
            return finding_root_cause(findings->pdata[i]);
        }
    }
    return NULL;
}
