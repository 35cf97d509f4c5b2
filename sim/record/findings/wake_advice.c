#include "sim/record/findings/wake_advice.h"

#include <string.h>

#define NEEDS_OWN_HPA                                                                                        \
    "The generated HPA has no such setting: that takes an HPA or a ScaledObject of your own."

bool wake_advice_applies(const WorkloadSpec *workload)
{
    return workload->range.by == SCALER_WAKE || workload->add_on.generates;
}

char *wake_advice_text(const WorkloadSpec *workload, const char *text)
{
    GString *own = g_string_new(text);
    if (workload->range.by == SCALER_WAKE) {
        g_string_replace(own, "hpa.maxReplicas", "app.wake.max", 0);
        g_string_replace(own, "hpa.target", "app.wake.target_concurrency", 0);
    } else {
        g_string_replace(own, "hpa.minReplicas", "http.replicas.min", 0);
        g_string_replace(own, "keda.minReplicaCount", "http.replicas.min", 0);
        g_string_replace(own, "hpa.maxReplicas", "http.replicas.max", 0);
        g_string_replace(own, "keda.cooldownPeriod", "http.scaledownPeriod", 0);
    }
    return g_string_free(own, FALSE);
}

char *wake_advice_setting(const WorkloadSpec *workload, Finding *finding, const char *setting)
{
    g_autofree char *own = wake_advice_text(workload, setting);
    const bool out_of_reach = g_str_has_prefix(own, "keda.") ||
                              (g_str_has_prefix(own, "hpa.") && !g_str_has_prefix(own, "hpa.target="));
    if (!out_of_reach) {
        return g_steal_pointer(&own);
    }
    if (!strstr(finding->fix, NEEDS_OWN_HPA)) {
        g_autofree char *before = finding->fix;
        GString *fix = g_string_new(before);
        const char *commands = strstr(fix->str, " Try: --set");
        g_string_insert(fix, commands ? commands - fix->str : -1, " " NEEDS_OWN_HPA);
        finding->fix = g_string_free(fix, FALSE);
    }
    return NULL;
}
