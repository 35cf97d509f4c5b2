/* The inputs as they are, beside each of their policies. On one seed all meet the same traffic and phases.
 *
 * Any `behavior` at all sends the HPA controller down another path. So where a policy adds one to an HPA that
 * had none, a control with `behavior: {}` shows how much of the difference is owed to that alone. */
#pragma once

#include "sim/study/candidate.h"

typedef struct {
    const Inputs *inputs;  /* borrowed */
    GPtrArray *candidates; /* of Candidate: the baseline, then the policies, then the controls */
    size_t policy_count;
    GPtrArray *notes; /* sentences */
} Comparison;

/* Resolves every candidate and runs none, so bad input shows before any time is spent. */
Comparison *comparison_new(const Inputs *inputs, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Each candidate keeps an example with its findings, whatever else the plan asks for. */
bool comparison_run(Comparison *comparison, const TrialPlan *plan, GError **error);

static inline const Candidate *comparison_at(const Comparison *comparison, size_t index)
{
    return comparison->candidates->pdata[index];
}

/* From the baseline. */
Difference comparison_difference(const Comparison *comparison, size_t index, StatKind kind);

/* Those of all candidates, as a gap set. */
GArray *comparison_gaps(const Comparison *comparison);

/* The baseline's, then each that only a policy has, after its name. An array that owns its strings. */
GPtrArray *comparison_assumptions(const Comparison *comparison);
