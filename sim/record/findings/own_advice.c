#include "sim/record/findings/own_advice.h"

char *own_advice_text(const WorkloadSpec *workload, const char *text)
{
    GString *own = g_string_new(text);
    if (workload->knative) {
        g_string_replace(own, "hpa.minReplicas", "knative.min-scale", 0);
        g_string_replace(own, "hpa.maxReplicas", "knative.max-scale", 0);
        g_string_replace(own, "hpa.target", "knative.target", 0);
    } else if (workload->app.autoscaler) {
        g_string_replace(own, "a lower hpa.target", "a function that asks for pods sooner", 0);
    }
    return g_string_free(own, FALSE);
}

char *own_advice_setting(const WorkloadSpec *workload, const char *setting)
{
    g_autofree char *own = own_advice_text(workload, setting);
    const bool lacks_hpa = workload->knative || workload->app.autoscaler;
    /* Knative's target is a plain number, never a quantity. */
    const bool has_unit =
        g_str_has_prefix(own, "knative.target=") && !g_regex_match_simple("=[0-9.]+$", own, 0, 0);
    return lacks_hpa && (g_str_has_prefix(own, "hpa.") || (has_unit && g_str_has_prefix(setting, "hpa.")))
               ? NULL
               : g_steal_pointer(&own);
}
