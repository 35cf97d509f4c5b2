/* One workload cut out of many, as inputs of its own: its objects and those that apply to its namespace, and
 * what the scenario says of it. Nodes, events and calls are left out, as they join it to the others. */
#pragma once

#include "sim/input/inputs.h"

typedef struct {
    Value *objects; /* a list */
    Value *scenario;
    InputOptions options;
    Inputs *inputs; /* these two follow from the three above, by slice_resolve() */
    Spec *spec;
    char *gap; /* a clause on the first thing about it that is not modelled; or NULL */
} Slice;

/* Of `options` it takes the release and the accepted gaps. Fails if the workload does not resolve. */
bool slice_cut(Slice *slice, const Documents *documents, const LinkedWorkload *workload,
               const InputOptions *options, GError **error);
void slice_clear(Slice *slice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slice, slice_clear)

/* Sets a path of the scenario; null unsets it. Takes over the value. */
void slice_set(Slice *slice, const char *path, Value *value);

/* The same under the workload's table in `apps`. */
void slice_set_app(Slice *slice, const char *path, Value *value);

/* After changes. It leaves the inputs and the spec as they were if it fails. */
bool slice_resolve(Slice *slice, GError **error);

/* New inputs: the slice's with a map of settings of its app, as for a Policy. */
Inputs *slice_with(const Slice *slice, const Value *settings, GError **error);

static inline const WorkloadSpec *slice_workload(const Slice *slice)
{
    return slice->spec->workloads;
}

/* Its own, else that of an autoscaler of it; or NULL. */
const char *slice_namespace(const LinkedWorkload *workload);
