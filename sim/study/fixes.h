/* Tries the fixes of findings, so that only settings that help are shown.
 *
 * A fix helps if, on the same seed, no more requests fail, no expectation that was met is missed, no error is
 * new, and the finding's own measure falls by a fifth. Which fixes are tried depends on the inputs alone,
 * never on a clock. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/record/result.h"

typedef enum {
    FIXES_QUICK, /* root causes first, for two further runs; a run of a few milliseconds gets more */
    FIXES_ALL,
    FIXES_NONE,
} FixEffort;

/* What a result is a run of. `policy` may be NULL. */
typedef struct {
    const Inputs *inputs;
    const Policy *policy;
    EngineChoice engine;
} RunSource;

/* Sets the fix that each of the result's findings shows. */
void fixes_try(Result *result, const RunSource *source, FixEffort effort);

/* The same for the findings of a spec alone, where a fix helps if it removes its finding. */
void fixes_check(GPtrArray *findings, const Inputs *inputs, size_t workload_count);

/* The source with further settings, as "PATH=VALUE". NULL if it refuses them. */
Spec *fixes_resolve(const RunSource *source, const char *const *settings);
