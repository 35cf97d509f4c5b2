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

/* Both give an array that owns its Axis. The first has round values around today's for each autoscaler, and
 * leaves out what the release would drop. */
GPtrArray *axes_by_default(const Spec *spec);
GPtrArray *axes_of_ranges(const Spec *spec, const TuneRange *ranges, size_t count);
