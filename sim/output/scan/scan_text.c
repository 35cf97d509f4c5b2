#include "sim/output/scan/scan_text.h"

#include <math.h>
#include <string.h>

#include "sim/output/common/result_folder.h"
#include "sim/output/common/stat_text.h"

enum {
    LONGEST_NAME = 100,
    CHECKSUM_DIGITS = 8,
};

char *scan_folder_name(const char *workload)
{
    g_autofree char *name =
        g_strcanon(g_strndup(workload, LONGEST_NAME), G_CSET_a_2_z G_CSET_DIGITS "-.", '_');
    if (!g_ascii_isalnum(*name) && *name) {
        *name = '_';
    }
    if (*name && g_str_equal(name, workload) && !result_folder_has_name(name)) {
        return g_steal_pointer(&name);
    }
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, workload, -1);
    return g_strdup_printf("%s_%.*s", name, CHECKSUM_DIGITS, checksum);
}

static const char *const MEASURED_CODES[RISK_ERROR] = {
    [RISK_CPU_OVER_REQUEST] = "cpu-over-request",
    [RISK_CPU_NEAR_LIMIT] = "cpu-near-limit",
    [RISK_MEMORY_OVER_REQUEST] = "memory-over-request",
    [RISK_MEMORY_NEAR_LIMIT] = "memory-near-limit",
};

const char *scan_risk_code(const ScanWorkload *workload)
{
    const ScanRisk risk = scan_risk(workload);
    return risk == RISK_ERROR || risk == RISK_WARNING ? ((const Finding *)workload->findings->pdata[0])->code
                                                      : MEASURED_CODES[risk];
}

static void add_memory_risk(GPtrArray *sentences, const ScanUse *use)
{
    const ScanRisk risk = scan_memory_risk(use);
    const bool limited = risk == RISK_MEMORY_NEAR_LIMIT;
    if (risk != RISK_NONE) {
        sentences_add(
            sentences, "measured %s: The memory of container %s peaked at %s, %s of %s. %s",
            MEASURED_CODES[risk], use->container, format_bytes(use->memory_peak_bytes).text,
            limited ? "under a limit" : "over its request",
            format_bytes(limited ? use->memory_limit_bytes : use->memory_requested_bytes).text,
            limited ? "If pods were killed there, they need more than was measured."
                    : "A node that is short of memory first evicts pods that use more than they request.");
    }
}

static void add_cpu_risk(GPtrArray *sentences, const ScanUse *use)
{
    const ScanRisk risk = scan_cpu_risk(use);
    const bool limited = risk == RISK_CPU_NEAR_LIMIT;
    if (risk != RISK_NONE) {
        sentences_add(sentences, "measured %s: The CPU of container %s peaked at %s, %s of %s. %s",
                      MEASURED_CODES[risk], use->container,
                      format_cores(ceil(1000 * use->cpu_peak_cores) / 1000).text,
                      limited ? "under a limit" : "over its request",
                      format_cores(limited ? use->cpu_limit_cores : use->cpu_requested_cores).text,
                      limited ? "If it was throttled there, it needs more than was measured."
                              : "On a busy node it may get no more than its request.");
    }
}

GPtrArray *scan_measured_risks(const ScanWorkload *workload)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i <= workload->sidecars->len; i++) {
        add_memory_risk(sentences, scan_use_at(workload, i));
        add_cpu_risk(sentences, scan_use_at(workload, i));
    }
    return sentences;
}

double scan_per_month(double hourly_cost)
{
    return hourly_cost * MONTH_HOURS;
}
