#include "sim/input/scenario/script_policy.h"

#include "sim/input/lua/function.h"
#include "sim/spec/limits.h"

static bool has_only_plain_hpas(const WorkloadSpec *workload)
{
    for (size_t i = 0; i < workload->hpa_count; i++) {
        if (workload->hpas[i].owner != &HPA_AUTOSCALER) {
            return false;
        }
    }
    return workload->range.by == NULL || workload->range.by == &HPA_AUTOSCALER;
}

void script_policy_read(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    const Field function = field_get(app, "autoscaler");
    if (!field_present(&function)) {
        return;
    }
    workload->app.autoscaler = function_script(function.value);
    if (!workload->app.autoscaler) {
        field_expected(&function, "a function(state) that returns the replicas");
    } else if (!has_only_plain_hpas(workload)) {
        field_fail(&function, "%s is scaled by KEDA, Knative or `wake`, expected at most an HPA to replace",
                   workload->name);
    } else if (workload_has_hpa(workload)) {
        spec_assume(spec,
                    "%s: the `autoscaler` function takes the place of its HPA, and of that HPA's limits.",
                    workload->name);
    }
    if (workload->app.start == START_SETTLED) {
        spec_assume(
            spec,
            "%s starts with the pods that carry the load of time 0 at 70%% of their capacity, until the "
            "`autoscaler` function first answers; `start` sets another number.",
            workload->name);
    }
    workload->hpa_count = 0;
    workload->range = (ScalingRange){&SCRIPT_AUTOSCALER, 0, LIMIT_PODS};
}
