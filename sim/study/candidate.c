#include "sim/study/candidate.h"

#include "sim/record/blame.h"
#include "sim/study/runner.h"

Candidate *candidate_new(const Inputs *inputs, const Policy *policy, GError **error)
{
    Spec *spec = inputs_resolve(inputs, policy, error);
    if (!spec) {
        return NULL;
    }
    Candidate *candidate = g_new0(Candidate, 1);
    candidate->name = g_strdup(policy ? policy->name : "baseline");
    candidate->settings = policy && policy->settings ? value_ref(policy->settings) : NULL;
    candidate->spec = spec;
    return candidate;
}

static void forget_runs(Candidate *candidate)
{
    g_clear_pointer(&candidate->example, result_free);
    g_clear_pointer(&candidate->by_seed, g_free);
    g_clear_pointer(&candidate->by_workload, g_free);
    g_clear_pointer(&candidate->expectations, g_ptr_array_unref);
    g_clear_pointer(&candidate->tiers, g_ptr_array_unref);
}

void candidate_free(Candidate *candidate)
{
    forget_runs(candidate);
    spec_free(candidate->spec);
    if (candidate->settings) {
        value_unref(candidate->settings);
    }
    g_free(candidate->name);
    g_free(candidate);
}

Spread candidate_spread(const Candidate *candidate, StatKind kind)
{
    return stats_spread(candidate->by_seed, candidate->seeds, kind);
}

size_t candidate_seeds_met(const Candidate *candidate)
{
    size_t met = 0;
    for (size_t i = 0; i < candidate->seeds; i++) {
        met += candidate->by_seed[i].meets;
    }
    return met;
}

bool candidate_meets(const Candidate *candidate)
{
    return candidate_seeds_met(candidate) == candidate->seeds;
}

GArray *candidate_misses(const Candidate *candidate)
{
    GArray *misses = g_array_new(FALSE, FALSE, sizeof(MissedBound));
    for (guint i = 0; i < ((const GArray *)candidate->expectations->pdata[0])->len; i++) {
        MissedBound miss = {.seeds = 0};
        for (guint seed = 0; seed < candidate->expectations->len; seed++) {
            const Expectation *one =
                &g_array_index((GArray *)candidate->expectations->pdata[seed], Expectation, i);
            /* A miss without a value, as when nothing was served, is the worst. */
            if (blame_is_miss(one) &&
                (miss.seeds++ == 0 || isnan(one->value) || one->value > miss.worst.value)) {
                miss.worst = *one;
            }
        }
        if (miss.seeds > 0) {
            g_array_append_val(misses, miss);
        }
    }
    return misses;
}

GArray *candidate_tiers(const Candidate *candidate)
{
    return candidate->tiers ? tiers_mean(candidate->tiers) : NULL;
}

const Stats *candidate_workload_stats(const Candidate *candidate, const char *name)
{
    const WorkloadSpec *workload = spec_workload_named(candidate->spec, name);
    return workload
               ? &candidate->by_workload[(size_t)(workload - candidate->spec->workloads) * candidate->seeds]
               : NULL;
}

typedef struct {
    Candidate *const *candidates;
    TrialPlan plan;
} Trials;

static bool run_trial(void *context, size_t index, GError **error)
{
    const Trials *trials = context;
    const RecordOptions *first = &trials->plan.first;
    Candidate *candidate = trials->candidates[index / trials->plan.seeds];
    const size_t nth = index % trials->plan.seeds;
    const RecordOptions options =
        nth == 0 ? *first : (RecordOptions){.engine = first->engine, .seed = first->seed + nth};
    g_autoptr(Result) result = result_of_run(candidate->spec, &options, error);
    if (!result) {
        return false;
    }
    candidate->by_seed[nth] = stats_of_result(result);
    candidate->tiers->pdata[nth] = tiers_of_result(result);
    g_array_append_vals(candidate->expectations->pdata[nth], result->expectations->data,
                        result->expectations->len);
    for (size_t i = 0; i < result->workload_count; i++) {
        candidate->by_workload[i * candidate->seeds + nth] = stats_of_workload(&result->workloads[i]);
    }
    if (options.findings || options.events || options.timeline) {
        candidate->example = g_steal_pointer(&result);
    }
    return true;
}

static EngineChoice engine_for_all(Candidate *const *candidates, size_t count, EngineChoice choice)
{
    for (size_t i = 0; i < count; i++) {
        if (run_choose_engine(candidates[i]->spec, choice) == TRAFFIC_FLOW) {
            return ENGINE_FLOW;
        }
    }
    return ENGINE_REQUESTS;
}

bool candidates_run(Candidate *const *candidates, size_t count, const TrialPlan *plan, GError **error)
{
    g_assert(count > 0 && plan->seeds > 0);
    Trials trials = {candidates, *plan};
    trials.plan.first.engine = engine_for_all(candidates, count, plan->first.engine);
    for (size_t i = 0; i < count; i++) {
        forget_runs(candidates[i]);
        candidates[i]->by_seed = g_new0(Stats, plan->seeds);
        candidates[i]->by_workload = g_new0(Stats, plan->seeds * candidates[i]->spec->workload_count);
        candidates[i]->seeds = plan->seeds;
        candidates[i]->tiers = g_ptr_array_new_with_free_func(tiers_free);
        g_ptr_array_set_size(candidates[i]->tiers, (int)plan->seeds);
        candidates[i]->expectations = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        for (size_t seed = 0; seed < plan->seeds; seed++) {
            g_ptr_array_add(candidates[i]->expectations, g_array_new(FALSE, FALSE, sizeof(Expectation)));
        }
    }
    return runner_run(count * plan->seeds, plan->threads, run_trial, &trials, error);
}
