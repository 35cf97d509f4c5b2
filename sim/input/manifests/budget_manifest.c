#include "sim/input/manifests/budget_manifest.h"

#include "sim/input/document/schema.h"
#include "sim/input/manifests/selector.h"
#include "sim/input/manifests/workload_manifest.h"

static const SchemaField BUDGET[] = {ANY("minAvailable"),
                                     ANY("maxUnavailable"),
                                     OBJECT("selector", SCHEMA_SELECTOR),
                                     TEXT("unhealthyPodEvictionPolicy"),
                                     {0}};

static void read_bound(const Field *spec, DisruptionBudget *budget)
{
    const Field least = field_get(spec, "minAvailable");
    const Field most = field_get(spec, "maxUnavailable");
    const Field *given = field_present(&least) ? &least : &most;
    if (field_present(&least) && field_present(&most)) {
        field_fail(&most, "given beside minAvailable, expected one of the two");
    } else if (field_present(given)) {
        budget->bound = given == &least ? BUDGET_MIN_AVAILABLE : BUDGET_MAX_UNAVAILABLE;
        budget->count = workload_manifest_pod_count(given);
        if (budget->count.percent && budget->count.value > 100) {
            field_expected(given, "at most 100%%");
        }
    }
}

static bool shares_namespace(const Reading *reading, const WorkloadSpec *workload)
{
    const char *own = reading->manifest->namespace_name;
    return !own || workload->namespace_assumed ||
           g_str_equal(own, reading->spec->namespaces[workload->namespace_index].name);
}

static void add_budget(Spec *spec, PodTemplate *pod, size_t budget)
{
    size_t *budgets = spec_alloc(spec, size_t, pod->budget_count + 1);
    for (size_t i = 0; i < pod->budget_count; i++) {
        budgets[i] = pod->budgets[i];
    }
    budgets[pod->budget_count++] = budget;
    pod->budgets = budgets;
}

void budget_manifest_read(Reading *reading, const Field *object)
{
    Spec *spec = reading->spec;
    schema_check_object(object, BUDGET, spec->kubernetes.minor);
    const Field fields = field_require(object, "spec");
    const Field selector = field_get(&fields, "selector");
    const Field unhealthy = field_get(&fields, "unhealthyPodEvictionPolicy");
    const size_t index = spec->budget_count++;
    DisruptionBudget *budget = &spec->budgets[index];
    budget->name = spec_printf(spec, "%s", reading->manifest->name);
    budget->always_evicts_unhealthy =
        field_choice(&unhealthy, 0, FIELD_WORDS("IfHealthyBudget", "AlwaysAllow")) == 1;
    read_bound(&fields, budget);

    GArray *selected = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < spec->workload_count; i++) {
        WorkloadSpec *workload = &spec->workloads[i];
        if (selector_matches(&selector, &workload->written) && shares_namespace(reading, workload)) {
            g_array_append_val(selected, i);
            add_budget(spec, &workload->written, index);
        }
    }
    budget->workload_count = selected->len;
    budget->workloads = spec_own(spec, g_array_free(selected, FALSE), g_free);
    if (budget->workload_count == 0) {
        spec_assume(spec, "%s protects nothing: it selects the pods of no workload given.",
                    reading->manifest->label);
    }
}
