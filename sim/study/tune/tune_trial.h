/* A candidate with the result of each of its seeds, and how it stands against the goal. */
#pragma once

#include "sim/study/candidate.h"
#include "sim/study/runner.h"
#include "sim/study/tune/tune_excerpt.h"
#include "sim/study/tune/tune_flaw.h"
#include "sim/study/tune/tune_goal.h"

typedef struct {
    Candidate *candidate; /* NULL once it is taken */
    GPtrArray *runs;      /* of Result; empty if it was stopped */
    GoalVerdict verdict;
    double cost, scale_events; /* means */
    Flaw flaw;                 /* set by whoever holds it to the rules and the drills */
} Trial;

/* How trials are run. */
typedef struct {
    TrialPlan plan;         /* it names an engine */
    const Excerpt *excerpt; /* NULL: the whole scenario */
    Progress *progress;     /* or NULL */
} TunePass;

/* `settings` NULL gives the baseline. Fails if they are refused. */
Trial *trial_new(const Inputs *inputs, const Value *settings, GError **error);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Runs and judges each. `baseline` has run on the same pass, or is the first of `trials`. For `load_scale`
 * see goal_judge. Once its progress is interrupted, no run starts and it fails; the trials that had all their
 * runs by then are judged, if the baseline had.
 *
 * With a ratio in the plan's cutoff, the baseline must have run. A trial is then stopped once any of its
 * seeds misses the goal by that ratio: it has no figures, and its strain is the ratio, which the true one
 * exceeds. It may be run again. */
bool trials_run(Trial *const *trials, size_t count, const Trial *baseline, const TunePass *pass,
                double load_scale, GError **error);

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

/* It met the goal and has no flaw. */
static inline bool trial_passes(const Trial *trial)
{
    return trial->verdict.meets && trial->flaw.kind == FLAW_NONE;
}

/* That of its verdict, or more for a flaw. No flaw ranks it with the clear misses. */
double trial_strain(const Trial *trial);

/* It passes, and met the goal by more than its seeds differ. */
bool trial_is_safe(const Trial *trial);
