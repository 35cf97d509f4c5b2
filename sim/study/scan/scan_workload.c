#include "sim/study/scan/scan_workload.h"

#include <math.h>

#define NEAR_LIMIT 0.9
#define UNEVEN 1.5              /* times the mean pod's CPU */
#define UNEVEN_LEAST_CORES 0.02 /* above it: idle pods differ by chance */

ScanWorkload *scan_workload_new(const char *name, const char *kind, const char *namespace_name)
{
    ScanWorkload *workload = g_new(ScanWorkload, 1);
    *workload = (ScanWorkload){.name = g_strdup(name),
                               .kind = g_strdup(kind),
                               .namespace_name = g_strdup(namespace_name),
                               .use = {NULL, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN},
                               .sidecars = g_array_new(FALSE, FALSE, sizeof(ScanUse)),
                               .pod_memory_peak_bytes = NAN,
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
    g_array_unref(workload->sidecars);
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

ScanRisk scan_cpu_risk(const ScanUse *use)
{
    if (use->cpu_peak_cores >= NEAR_LIMIT * use->cpu_limit_cores) {
        return RISK_CPU_NEAR_LIMIT;
    }
    return use->cpu_peak_cores > use->cpu_requested_cores ? RISK_CPU_OVER_REQUEST : RISK_NONE;
}

bool scan_pods_are_uneven(const ScanWorkload *workload)
{
    double mean = 0, busiest = 0;
    for (size_t i = 0; i <= workload->sidecars->len; i++) {
        const ScanUse *use = scan_use_at(workload, i);
        mean += fmax(use->cpu_used_cores, 0);
        busiest += fmax(use->cpu_busiest_cores, 0);
    }
    return busiest > UNEVEN * mean && busiest > mean + UNEVEN_LEAST_CORES;
}

ScanRisk scan_risk(const ScanWorkload *workload)
{
    static const ScanRisk OF_LEVEL[] = {
        [LEVEL_ERROR] = RISK_ERROR, [LEVEL_WARNING] = RISK_WARNING, [LEVEL_INFO] = RISK_NONE};
    const Finding *worst = workload->findings->len > 0 ? workload->findings->pdata[0] : NULL;
    ScanRisk risk = worst ? OF_LEVEL[worst->level] : RISK_NONE;
    for (size_t i = 0; i <= workload->sidecars->len; i++) {
        risk = MAX(risk, scan_memory_risk(scan_use_at(workload, i)));
        risk = MAX(risk, scan_cpu_risk(scan_use_at(workload, i)));
    }
    return risk;
}
