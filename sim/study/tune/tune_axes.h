/* The settings that a tuning may change, each with its values in order. */
#pragma once

#include "sim/study/tune/tune.h"

/* In place of an index: the setting is left as the inputs have it. */
enum {
    AXIS_KEEP = -1
};

typedef struct {
    char *path;
    const Value *values; /* a list */
    int today;           /* the index of the value that is in force already, or AXIS_KEEP if none is known */
    char *meaning; /* a sentence, where the path alone does not say which metric it reaches; else NULL */
} Axis;

/* Whether some axis may be a setting of that workload. */
bool axes_name_workload(const GPtrArray *axes, const WorkloadSpec *workload);

/* Whether one is the request of its main container. */
bool axes_move_request(const GPtrArray *axes, const WorkloadSpec *workload, ResourceKind kind);

/* For a CPU request, finds the same workload's target, which is usually a share of it. */
bool axes_find_target(const GPtrArray *axes, size_t request, size_t *target);

/* Both give an array that owns its Axis. The first has round values around today's for each autoscaler, and
 * leaves out what the release would drop. */
GPtrArray *axes_by_default(const Spec *spec, const TunePlan *plan);
GPtrArray *axes_of_ranges(const Spec *spec, const TuneRange *ranges, size_t count);
