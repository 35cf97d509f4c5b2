/* Which load each workload gets, how long the run lasts and on what date it starts. The three hang together:
 * a trace or a made-up surge sets the duration, and a function(t) is tabulated for it. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* The --load option. It takes the place of the loads that the scenario wrote, but not of one that a setting,
 * a policy or an event has put there since. */
typedef struct {
    const Value *load;        /* NULL without the option */
    const Value *scenario;    /* as it was written */
    const Value *by_workload; /* a map, if the series of its trace name workloads; else NULL */
    const char *workload;     /* --workload, interned; or NULL */
} LoadOption;

/* Sets each workload's written load: the option's for those that its series name, else for the picked one,
 * else for the autoscaled ones, or for all if none is. The rest get their app's `load`. */
void schedule_read_load(Spec *spec, WorkloadSpec *workload, const Field *app, const LoadOption *load_option);

/* Once the apps are complete: makes up the missing loads, and sets the duration, the date and the curves.
 * With a `baseline`, whatever the scenario does not state is the baseline's. */
void schedule_complete(Spec *spec, const Field *scenario, const Spec *baseline);
