#include "sim/output/scan/scan_text.h"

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

const char *scan_memory_risk_code(const ScanUse *use)
{
    const ScanRisk risk = scan_memory_risk(use);
    return risk == RISK_NONE                ? NULL
           : risk == RISK_MEMORY_NEAR_LIMIT ? "memory-near-limit"
                                            : "memory-over-request";
}

const char *scan_risk_code(const ScanWorkload *workload)
{
    const ScanRisk risk = scan_risk(workload);
    return risk == RISK_ERROR || risk == RISK_WARNING ? ((const Finding *)workload->findings->pdata[0])->code
                                                      : scan_memory_risk_code(&workload->use);
}

char *scan_memory_risk_text(const ScanUse *use)
{
    const ShortText peak = format_bytes(use->memory_peak_bytes);
    if (scan_memory_risk(use) == RISK_MEMORY_NEAR_LIMIT) {
        return g_strdup_printf("Memory peaked at %s, under a limit of %s. If pods were killed there, they "
                               "need more than was measured.",
                               peak.text, format_bytes(use->memory_limit_bytes).text);
    }
    if (scan_memory_risk(use) == RISK_MEMORY_OVER_REQUEST) {
        return g_strdup_printf("Memory peaked at %s, over the request of %s. A node that is short of memory "
                               "evicts such pods first.",
                               peak.text, format_bytes(use->memory_requested_bytes).text);
    }
    return NULL;
}

double scan_per_month(double hourly_cost)
{
    return hourly_cost * MONTH_HOURS;
}
