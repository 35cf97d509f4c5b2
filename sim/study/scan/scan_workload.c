#include "sim/study/scan/scan_workload.h"

#include <math.h>

#define NEAR_LIMIT 0.9

ScanWorkload *scan_workload_new(const char *name, const char *kind, const char *namespace_name)
{
    ScanWorkload *workload = g_new(ScanWorkload, 1);
    *workload = (ScanWorkload){.name = g_strdup(name),
                               .kind = g_strdup(kind),
                               .namespace_name = g_strdup(namespace_name),
                               .use = {NAN, NAN, NAN, NAN, NAN},
                               .findings = g_ptr_array_new(),
                               .settings = value_new_map((Origin){0}),
                               .notes = g_ptr_array_new_with_free_func(g_free),
                               .hourly_cost_today = NAN,
                               .hourly_cost_proposed = NAN,
                               .p95_today_s = NAN,
                               .p95_proposed_s = NAN};
    return workload;
}

void scan_workload_free(void *data)
{
    ScanWorkload *workload = data;
    g_free(workload->name);
    g_free(workload->kind);
    g_free(workload->namespace_name);
    g_clear_pointer(&workload->documents, documents_free);
    g_clear_pointer(&workload->observed, observed_free);
    g_clear_pointer(&workload->fit, fit_free);
    g_ptr_array_unref(workload->findings);
    g_free(workload->why);
    value_unref(workload->settings);
    g_clear_pointer(&workload->patch, patch_free);
    g_ptr_array_unref(workload->notes);
    g_free(workload);
}

bool scan_withhold(ScanWorkload *workload, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    workload->why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    workload->verdict = SCAN_UNJUDGED;
    return false;
}

ScanRisk scan_memory_risk(const ScanUse *use)
{
    if (use->memory_peak_bytes >= NEAR_LIMIT * use->memory_limit_bytes) {
        return RISK_MEMORY_NEAR_LIMIT;
    }
    return use->memory_peak_bytes > use->memory_requested_bytes ? RISK_MEMORY_OVER_REQUEST : RISK_NONE;
}

ScanRisk scan_risk(const ScanWorkload *workload)
{
    static const ScanRisk OF_LEVEL[] = {
        [LEVEL_ERROR] = RISK_ERROR, [LEVEL_WARNING] = RISK_WARNING, [LEVEL_INFO] = RISK_NONE};
    const Finding *worst = workload->findings->len > 0 ? workload->findings->pdata[0] : NULL;
    return MAX(scan_memory_risk(&workload->use), worst ? OF_LEVEL[worst->level] : RISK_NONE);
}
