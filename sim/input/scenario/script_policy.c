#include "sim/input/scenario/script_policy.h"

#include "sim/input/lua/function.h"
#include "sim/input/manifests/autoscaler_input.h"

/* An autoscaler of the workload that is more than an HPA, or NULL. */
static const Autoscaler *other_than_hpa(const WorkloadSpec *workload)
{
    for (size_t i = 0; i < workload->hpa_count; i++) {
        if (hpa_is_generated(&workload->hpas[i])) {
            return workload->hpas[i].owner;
        }
    }
    return workload->range.by == &HPA_AUTOSCALER ? NULL : workload->range.by;
}

void script_policy_read(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    const Field function = field_get(app, "autoscaler");
    if (!field_present(&function)) {
        return;
    }
    workload->app.autoscaler = function_script(function.value);
    const Autoscaler *other = other_than_hpa(workload);
    if (!workload->app.autoscaler) {
        field_expected(&function, "a function(state) that returns the replicas");
    } else if (other) {
        field_fail(&function, "%s is scaled by %s, expected at most an HPA to replace", workload->name,
                   other->name);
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
    workload->range.by = NULL;
    autoscaler_attach(workload, &SCRIPT_AUTOSCALER);
}

const AutoscalerInput SCRIPT_INPUT = {.read_app = script_policy_read};
