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
    const Excerpt *excerpt;
    Progress *progress;
    Cutoff cutoff;
    GError **failures; /* by run */
    int *first_ended;  /* by trial, atomic: its lowest seed that was stopped or failed so far, or INT_MAX */
} Batch;

static void note_ended(const Batch *batch, size_t trial, int nth)
{
    int *lowest = &batch->first_ended[trial];
    int seen = g_atomic_int_get(lowest);
    while (nth < seen && !g_atomic_int_compare_and_exchange(lowest, seen, nth)) {
        seen = g_atomic_int_get(lowest);
    }
}

/* Whether a seed after one that was stopped runs at all depends on the threads, so nothing of it may count.
 * That is why its failure waits in the batch. */
static bool run_one(void *context, size_t index, GError **error)
{
    const Batch *batch = context;
    if (batch->progress && batch->progress->interrupted(batch->progress)) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "tune: interrupted");
        return false;
    }
    const size_t which = index / batch->plan->seeds, nth = index % batch->plan->seeds;
    if (g_atomic_int_get(&batch->first_ended[which]) < (int)nth) {
        return true;
    }
    const RecordOptions *first = &batch->plan->first;
    const RecordOptions options = {.engine = first->engine,
                                   .seed = first->seed + nth,
                                   .findings = first->findings && nth == 0,
                                   .episodes = first->episodes && nth == 0,
                                   .timeline = first->timeline && first->findings && nth == 0,
                                   .cutoff = batch->cutoff};
    Trial *trial = batch->trials[which];
    const Spec *whole = trial->candidate->spec;
    g_autoptr(Spec) part = batch->excerpt ? excerpt_apply(batch->excerpt, whole) : NULL;
    Result *result = result_of_run(part ? part : whole, &options, &batch->failures[index]);
    if (result) {
        result->spec = whole; /* which holds the names that it borrows, and outlives it */
    }
    trial->runs->pdata[nth] = result;
    if (!result || result->stopped) {
        note_ended(batch, which, (int)nth);
    }
    return true;
}

/* The cost stays that of all, which is what the search lowers. A callee has the latency and failures of its
 * front doors. */
static Stats stats_to_show(const Result *result)
{
    const Spec *spec = result->spec;
    const WorkloadSpec *picked = spec_picked_among_several(spec);
    if (!picked) {
        return stats_of_result(result);
    }
    Stats own = stats_of_workload(&result->workloads[picked - spec->workloads]);
    const WorkloadSpec *shown = goal_shown_workload(spec);
    const Stats front =
        shown ? stats_of_workload(&result->workloads[shown - spec->workloads]) : stats_of_result(result);
    for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
        own.of[kind] = expect_is_about_requests(kind) ? front.of[kind] : own.of[kind];
    }
    own.of[STAT_COST] = result->cost;
    own.meets = result->meets;
    return own;
}

static void judge(Trial *trial, const Trial *baseline, double load_scale)
{
    Candidate *candidate = trial->candidate;
    trial->verdict = goal_judge(baseline->runs, trial->runs, load_scale);
    candidate->seeds = trial->runs->len;
    candidate->by_seed = g_new(Stats, candidate->seeds);
    for (size_t i = 0; i < candidate->seeds; i++) {
        candidate->by_seed[i] = stats_to_show(trial->runs->pdata[i]);
        candidate->by_seed[i].meets = candidate->by_seed[i].meets && trial->verdict.guards_hold;
    }
    trial->cost = candidate_spread(candidate, STAT_COST).mean;
    trial->scale_events = candidate_spread(candidate, STAT_SCALE_EVENTS).mean;
}

static bool has_all_runs(const Trial *trial)
{
    return !g_ptr_array_find(trial->runs, NULL, NULL);
}

static void judge_stopped(Trial *trial, double ratio)
{
    Candidate *candidate = trial->candidate;
    candidate->stopped = true;
    candidate->seeds = trial->runs->len;
    candidate->by_seed = g_new0(Stats, candidate->seeds);
    for (size_t i = 0; i < candidate->seeds; i++) {
        for (StatKind kind = 0; kind < STAT_KINDS; kind++) {
            candidate->by_seed[i].of[kind] = NAN;
        }
    }
    trial->verdict = (GoalVerdict){.strain = ratio};
    trial->cost = trial->scale_events = NAN;
    g_ptr_array_set_size(trial->runs, 0);
}

static void prepare(Trial *trial, size_t seeds)
{
    g_assert(trial->runs->len == 0);
    g_ptr_array_set_size(trial->runs, (int)seeds);
    g_clear_pointer(&trial->candidate->by_seed, g_free);
    trial->candidate->stopped = false;
}

/* Returns the first failure that counts, which the batch owns; or NULL. */
static const GError *judge_batch(const Batch *batch, size_t count, const Trial *baseline, double load_scale)
{
    for (size_t i = 0; i < count; i++) {
        Trial *trial = batch->trials[i];
        if (batch->first_ended[i] != INT_MAX) {
            const GError *failure = batch->failures[i * batch->plan->seeds + (size_t)batch->first_ended[i]];
            if (failure) {
                return failure;
            }
            judge_stopped(trial, batch->cutoff.ratio);
        } else if (has_all_runs(baseline) && has_all_runs(trial)) {
            judge(trial, baseline, load_scale);
        }
    }
    return NULL;
}

bool trials_run(Trial *const *trials, size_t count, const Trial *baseline, const TunePass *pass,
                double load_scale, GError **error)
{
    const TrialPlan *plan = &pass->plan;
    g_assert(plan->first.engine != ENGINE_AUTO);
    const double ratio = goal_can_stop_at(plan->first.cutoff.ratio) ? plan->first.cutoff.ratio : 0;
    const size_t runs = count * plan->seeds;
    g_autofree Expect *guards = ratio > 0 ? goal_guards_for_one_run(baseline->runs, load_scale) : NULL;
    g_autofree GError **failures = g_new0(GError *, runs);
    g_autofree int *first_ended = g_new(int, count);
    for (size_t i = 0; i < count; i++) {
        prepare(trials[i], plan->seeds);
        first_ended[i] = INT_MAX;
    }
    Batch batch = {trials, plan, pass->excerpt, pass->progress, {ratio, guards}, failures, first_ended};
    const bool ran = runner_run(runs, plan->threads, run_one, &batch, error);
    const GError *failure = judge_batch(&batch, count, baseline, load_scale);
    if (ran && failure) {
        g_propagate_error(error, g_error_copy(failure));
    }
    for (size_t i = 0; i < runs; i++) {
        g_clear_error(&failures[i]);
    }
    return ran && !failure;
}

Candidate *trial_take_candidate(Trial *trial)
{
    if (!trial_is_stopped(trial) && ((const Result *)trial->runs->pdata[0])->findings) {
        trial->candidate->example = g_ptr_array_steal_index(trial->runs, 0);
    }
    g_ptr_array_set_size(trial->runs, 0);
    return g_steal_pointer(&trial->candidate);
}

double trial_strain(const Trial *trial)
{
    const double for_flaw = trial->flaw.kind == FLAW_NONE ? 0 : fmin(trial->flaw.ratio, GOAL_CLEAR_MISS - 1);
    return fmax(trial->verdict.strain, for_flaw);
}

bool trial_is_safe(const Trial *trial)
{
    return trial_passes(trial) && trial->verdict.strain <= 1;
}
