#include "sim/study/tune/tune_trial.h"

#include "sim/input/settings/vary.h"

static void free_run(void *result)
{
    if (result) {
        result_free(result);
    }
}

Trial *trial_new(const Inputs *inputs, const Value *settings, GError **error)
{
    g_autofree char *name = vary_settings_text(settings);
    const Policy policy = {.name = name, .settings = settings};
    Candidate *candidate = candidate_new(inputs, value_count(settings) > 0 ? &policy : NULL, error);
    if (!candidate) {
        return NULL;
    }
    Trial *trial = g_new0(Trial, 1);
    trial->candidate = candidate;
    trial->runs = g_ptr_array_new_with_free_func(free_run);
    return trial;
}

void trial_free(Trial *trial)
{
    g_ptr_array_unref(trial->runs);
    g_clear_pointer(&trial->candidate, candidate_free);
    g_free(trial);
}

typedef struct {
    Trial *const *trials;
    const TrialPlan *plan;
    Progress *progress;
} Batch;

static bool run_one(void *context, size_t index, GError **error)
{
    const Batch *batch = context;
    if (batch->progress && batch->progress->interrupted(batch->progress)) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "tune: interrupted");
        return false;
    }
    Trial *trial = batch->trials[index / batch->plan->seeds];
    const size_t nth = index % batch->plan->seeds;
    const RecordOptions *first = &batch->plan->first;
    const RecordOptions options = {.engine = first->engine,
                                   .seed = first->seed + nth,
                                   .findings = first->findings && nth == 0,
                                   .episodes = first->episodes && nth == 0};
    trial->runs->pdata[nth] = result_of_run(trial->candidate->spec, &options, error);
    return trial->runs->pdata[nth] != NULL;
}

/* The cost stays that of all, which is what the search lowers. */
static Figures figures_to_show(const Result *result)
{
    const Spec *spec = result->spec;
    const WorkloadSpec *picked = spec_picked_among_several(spec);
    if (!picked) {
        return figures_of_result(result);
    }
    Figures own = figures_of_workload(&result->workloads[picked - spec->workloads]);
    own.of[FIGURE_COST] = result->cost;
    own.meets = result->meets;
    return own;
}

static void judge(Trial *trial, const Trial *baseline, double load_scale)
{
    Candidate *candidate = trial->candidate;
    trial->verdict = goal_judge(baseline->runs, trial->runs, load_scale);
    candidate->seeds = trial->runs->len;
    candidate->by_seed = g_new(Figures, candidate->seeds);
    for (size_t i = 0; i < candidate->seeds; i++) {
        candidate->by_seed[i] = figures_to_show(trial->runs->pdata[i]);
        candidate->by_seed[i].meets = candidate->by_seed[i].meets && trial->verdict.guards_hold;
    }
    trial->cost = candidate_spread(candidate, FIGURE_COST).mean;
    trial->scale_events = candidate_spread(candidate, FIGURE_SCALE_EVENTS).mean;
}

static bool has_all_runs(const Trial *trial)
{
    return !g_ptr_array_find(trial->runs, NULL, NULL);
}

bool trials_run(Trial *const *trials, size_t count, const Trial *baseline, const TrialPlan *plan,
                double load_scale, Progress *progress, GError **error)
{
    g_assert(plan->first.engine != ENGINE_AUTO);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_set_size(trials[i]->runs, (int)plan->seeds);
    }
    const bool ran =
        runner_run(count * plan->seeds, plan->threads, run_one, &(Batch){trials, plan, progress}, error);
    for (size_t i = 0; i < count; i++) {
        if (has_all_runs(baseline) && has_all_runs(trials[i])) {
            judge(trials[i], baseline, load_scale);
        }
    }
    return ran;
}

Candidate *trial_take_candidate(Trial *trial)
{
    const Result *first = trial->runs->pdata[0];
    if (first->findings) {
        trial->candidate->example = g_ptr_array_steal_index(trial->runs, 0);
    }
    g_ptr_array_set_size(trial->runs, 0);
    return g_steal_pointer(&trial->candidate);
}

bool trial_is_safe(const Trial *trial)
{
    return trial->verdict.meets && trial->verdict.strain <= 1;
}
