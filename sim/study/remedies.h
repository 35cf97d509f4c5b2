/* The one setting that helps an episode most. Each stage suggests one; each is run on the same traffic, and
 * only what that run measured is reported. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/record/result.h"

typedef struct {
    char *setting; /* "PATH=VALUE"; NULL if none that was tried helped */
    size_t tried;
    Episode after;     /* the sums of the new run's episodes that overlap the old one, or that it moved to */
    Episode all_after; /* remedies_all_like() of the new run */
    double cost, failed, p95_s; /* of the new run as a whole */
} Remedy;

/* A Remedy for each of `episodes`, which point into `result`, a run of the inputs as they are. */
GArray *remedies_measure(const Inputs *inputs, const Result *result, const GPtrArray *episodes, int threads);

/* The sums of a run's episodes of this one's workload and kind. */
Episode remedies_all_like(const Episode *episode, const Result *result);

static inline double remedies_failed_requests(const Result *result)
{
    return result->failed;
}
