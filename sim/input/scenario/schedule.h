/* Which load each workload gets, how long the run lasts and on what date it starts. The three hang together:
 * a trace or a made-up surge sets the duration, and a function(t) is tabulated for it. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* The --load option, which is a rate. It takes the place of the loads and users that the scenario wrote, but
 * not of one that a setting, a policy or an event has put there since. */
typedef struct {
    const Value *load;        /* NULL without the option */
    const Value *scenario;    /* as it was written */
    const Value *by_workload; /* a map, if the series of its trace name workloads; else NULL */
    const char *workload;     /* --workload, interned; or NULL */
    double scale;             /* --load-scale, which multiplies every load, wherever it comes from */
} LoadOption;

/* Takes the app's `load` or `users`, if it has either, and applies the scale. */
void schedule_read_load(Spec *spec, WorkloadSpec *workload, const Field *app, const LoadOption *load_option);

/* Once every app is read, since an app can make its workload autoscaled. The option goes to the workloads
 * that its series name, else to the picked one or its front doors. Else it goes to those that are autoscaled
 * or make calls, or to all if none is autoscaled, but to no callee. */
void schedule_give_load_option(Spec *spec, const LoadOption *load_option, GError **error);

/* Once the apps are complete: makes up the missing loads, and sets the duration, the date and the curves.
 * With a `baseline`, whatever the scenario does not state is the baseline's. */
void schedule_complete(Spec *spec, const Field *scenario, const Spec *baseline);
