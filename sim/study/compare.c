#include "sim/study/compare.h"

#include "sim/spec/gaps.h"

#include <string.h>

void comparison_free(Comparison *comparison)
{
    g_ptr_array_unref(comparison->candidates);
    g_ptr_array_unref(comparison->notes);
    g_free(comparison);
}

static bool has_candidate(const Comparison *comparison, const char *name)
{
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        if (strcmp(comparison_at(comparison, i)->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool add_candidate(Comparison *comparison, const Inputs *inputs, const Policy *policy, GError **error)
{
    if (policy && has_candidate(comparison, policy->name)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "policy \"%s\": that name is taken, expected one of its own", policy->name);
        return false;
    }
    Candidate *candidate = candidate_new(inputs, policy, error);
    if (candidate) {
        g_ptr_array_add(comparison->candidates, candidate);
    }
    return candidate != NULL;
}

static bool has_behavior(const Spec *spec, const char *name)
{
    const WorkloadSpec *workload = spec_workload_named(spec, name);
    return workload && workload->hpa_count == 1 && workload_hpa(workload)->spec.has_behavior;
}

/* The names of the workloads whose HPA has a `behavior` only after the change. */
static GStrv gaining_behavior(const Spec *before, const Spec *after)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < before->workload_count; i++) {
        const WorkloadSpec *workload = &before->workloads[i];
        if (workload->hpa_count == 1 && !workload_hpa(workload)->spec.has_behavior &&
            has_behavior(after, workload->name)) {
            g_strv_builder_add(names, workload->name);
        }
    }
    return g_strv_builder_end(names);
}

static Value *empty_behaviors(GStrv workloads, bool by_name)
{
    const Origin origin = {g_intern_static_string("the control row"), 0};
    Value *settings = value_new_map(origin);
    for (size_t i = 0; workloads[i]; i++) {
        g_autofree char *path = g_strconcat(workloads[i], ":hpa.behavior", NULL);
        value_put(settings, by_name ? path : "hpa.behavior", value_new_map(origin));
    }
    return settings;
}

/* Policies that add `behavior` to the same HPAs share one control. */
static bool add_control(Comparison *comparison, const Inputs *inputs, const Candidate *changed,
                        GError **error)
{
    const Spec *baseline = comparison_at(comparison, 0)->spec;
    g_auto(GStrv) workloads = gaining_behavior(baseline, changed->spec);
    if (!workloads[0]) {
        return true;
    }
    const bool several = baseline->workload_count > 1;
    g_autofree char *listed = g_strjoinv(", ", workloads);
    g_autofree char *name =
        several ? g_strconcat("behavior: {} on ", listed, NULL) : g_strdup("behavior: {}");
    if (has_candidate(comparison, name)) {
        g_ptr_array_add(comparison->notes,
                        g_strdup_printf("\"%s\" adds `behavior` too; its control is the row \"%s\".",
                                        changed->name, name));
        return true;
    }
    g_ptr_array_add(comparison->notes,
                    g_strdup_printf("\"%s\" adds `behavior` to the HPA of %s, which had none. That alone "
                                    "changes how it scales, so the row \"%s\" is a control that adds nothing "
                                    "else.",
                                    changed->name, listed, name));
    g_autoptr(Value) settings = empty_behaviors(workloads, several);
    return add_candidate(comparison, inputs, &(Policy){.name = name, .settings = settings}, error);
}

Comparison *comparison_new(const Inputs *inputs, GError **error)
{
    g_autoptr(Comparison) comparison = g_new0(Comparison, 1);
    comparison->inputs = inputs;
    comparison->candidates = g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free);
    comparison->notes = g_ptr_array_new_with_free_func(g_free);
    comparison->policy_count = inputs_policy_count(inputs);
    bool ok = add_candidate(comparison, inputs, NULL, error);
    for (size_t i = 0; ok && i < comparison->policy_count; i++) {
        ok = add_candidate(comparison, inputs, inputs_policy(inputs, i), error);
    }
    for (size_t i = 0; ok && i < comparison->policy_count; i++) {
        ok = add_control(comparison, inputs, comparison_at(comparison, 1 + i), error);
    }
    return ok ? g_steal_pointer(&comparison) : NULL;
}

bool comparison_run(Comparison *comparison, const TrialPlan *plan, GError **error)
{
    TrialPlan with_findings = *plan;
    with_findings.first.findings = true;
    return candidates_run((Candidate *const *)comparison->candidates->pdata, comparison->candidates->len,
                          &with_findings, error);
}

Difference comparison_difference(const Comparison *comparison, size_t index, StatKind kind)
{
    const Candidate *baseline = comparison_at(comparison, 0);
    return stats_difference(baseline->by_seed, comparison_at(comparison, index)->by_seed, baseline->seeds,
                            kind);
}

GArray *comparison_gaps(const Comparison *comparison)
{
    GArray *gaps = gap_set_new();
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        gap_set_add_all(gaps, comparison_at(comparison, i)->spec->not_modelled);
    }
    return gaps;
}

GPtrArray *comparison_assumptions(const Comparison *comparison)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i <= comparison->policy_count; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        const GPtrArray *own = candidate->example->assumptions;
        for (size_t j = 0; j < own->len; j++) {
            char *sentence = own->pdata[j];
            if (i == 0) {
                g_hash_table_add(shared, sentence);
                g_ptr_array_add(all, g_strdup(sentence));
            } else if (!g_hash_table_contains(shared, sentence)) {
                g_ptr_array_add(all, g_strdup_printf("Under \"%s\": %s", candidate->name, sentence));
            }
        }
    }
    return all;
}
