/* Which load each workload gets, how long the run lasts and on what date it starts. The three hang together:
 * a trace or a made-up surge sets the duration, and a function(t) is tabulated for it. */
#pragma once

#include "sim/input/field.h"
#include "sim/spec/spec.h"

/* Sets each workload's written load: `load_option` for the autoscaled ones, or for all if none is; else its
 * app's `load`. */
void schedule_read_load(Spec *spec, WorkloadSpec *workload, const Field *app, const Value *load_option);

/* Once the apps are complete: makes up the missing loads, and sets the duration, the date and the curves.
 * With a `baseline`, whatever the scenario does not state is the baseline's. */
void schedule_complete(Spec *spec, const Field *scenario, const Spec *baseline);
