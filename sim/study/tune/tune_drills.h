/* Drills: short runs at each workload's peak in which something goes wrong that the scenario may not play.
 * Settings pass one if they meet the goal's bounds on service, or miss them by no more than today's do. */
#pragma once

#include "sim/study/tune/tune_trial.h"

typedef struct Drills Drills;

/* Nothing runs until it is asked for. `today` must outlive them. */
Drills *drills_new(const Inputs *inputs, const Spec *today, const TunePass *pass);
void drills_free(Drills *drills);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drills, drills_free)

typedef struct {
    DrillScore scores[DRILL_KINDS];
    Flaw flaw;
} DrillResults;

/* Unless it is `thorough`, it ends as soon as a drill has failed. */
bool drills_run(Drills *drills, const Value *settings, bool thorough, DrillResults *results, GError **error);

/* What happens in it, as a phrase for the caller to free; NULL if no workload can have this drill. */
char *drills_describe(const Drills *drills, DrillKind kind);
