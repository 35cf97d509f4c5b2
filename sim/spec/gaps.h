/* What follows from the gaps in `Spec.not_modelled`.
 *
 * A workload is withheld if it has a gap, or if its calls reach one that has. No bound on it is met, whatever
 * the run measured. A gap may also name a workload that the spec lacks, as its very kind is not modelled. */
#pragma once

#include "sim/spec/spec.h"

/* Whether `name`, which is WHAT or WORKLOAD:WHAT, stands for the gap. */
bool gap_has_name(const Unmodelled *gap, const char *name);

/* The last step of resolving a spec. It takes on the gaps of its timed versions, turns those that `accepted`
 * names into assumptions, and finds the withheld workloads. Those are set aside if another one is picked, or,
 * with `only_modelled`, if another one is autoscaled. `accepted` ends with NULL, or is NULL. */
void gaps_settle(Spec *spec, char *const *accepted, bool only_modelled);

static inline bool gaps_withhold(const Spec *spec, const WorkloadSpec *workload)
{
    return spec->withheld && spec->withheld[workload - spec->workloads];
}

static inline bool gaps_set_aside(const Spec *spec, const WorkloadSpec *workload)
{
    return spec->withheld_set_aside && gaps_withhold(spec, workload);
}

/* Whether the run as a whole cannot pass. */
bool gaps_withhold_verdict(const Spec *spec);

/* Whether the workload can be judged: it is not withheld, nor seen only through a caller that is. */
bool gaps_allow_answer(const Spec *spec, const WorkloadSpec *workload);

/* Whether a gap names it. */
bool gaps_name_workload(const Spec *spec, const char *name);

/* Whether a gap names a workload that the spec lacks. */
bool gaps_hide_workload(const Spec *spec);

/* An array of Unmodelled that is sorted, has no repeats and outlives any spec. */
GArray *gap_set_new(void);
void gap_set_add(GArray *set, const Unmodelled *gap);
void gap_set_add_all(GArray *set, const GArray *gaps);
