/* A candidate with the result of each of its seeds, and how it stands against the goal. */
#pragma once

#include "sim/study/candidate.h"
#include "sim/study/runner.h"
#include "sim/study/tune/tune_goal.h"

typedef struct {
    Candidate *candidate; /* NULL once it is taken */
    GPtrArray *runs;      /* of Result; empty if it was stopped */
    GoalVerdict verdict;
    double cost, scale_events; /* means */
} Trial;

/* `settings` NULL gives the baseline. Fails if they are refused. */
Trial *trial_new(const Inputs *inputs, const Value *settings, GError **error);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Runs and judges each. `baseline` has run on the same plan, or is the first of `trials`. The plan names an
 * engine. For `load_scale` see goal_judge. Once `progress`, which may be NULL, is interrupted, no run starts
 * and it fails; the trials that had all their runs by then are judged, if the baseline had.
 *
 * With a ratio in the plan's cutoff, the baseline must have run. A trial is then stopped once any of its
 * seeds misses the goal by that ratio: it has no figures, and its strain is the ratio, which the true one
 * exceeds. It may be run again. */
bool trials_run(Trial *const *trials, size_t count, const Trial *baseline, const TrialPlan *plan,
                double load_scale, Progress *progress, GError **error);

static inline bool trial_is_judged(const Trial *trial)
{
    return trial->candidate->by_seed != NULL;
}

static inline bool trial_is_stopped(const Trial *trial)
{
    return trial->candidate->stopped;
}

/* The candidate, with its first run as the example if that has findings. It ends the trial's use. */
Candidate *trial_take_candidate(Trial *trial);

/* It met the goal, by more than its seeds differ. */
bool trial_is_safe(const Trial *trial);
