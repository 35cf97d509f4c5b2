/* Fields that are not modelled, and that change a run only if it has a rollout. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* As reading_leave_out, for a field that matters only during a rollout. The texts must live as long as the
 * spec. */
void rollout_gaps_add(Reading *reading, const Field *field, const char *what, const char *consequence);

/* Once the timed events are read: withholds the verdict of each workload that has such a field and a rollout.
 */
void rollout_gaps_list(Spec *spec);

/* Whether one of the events starts a rollout of the workload with this index. */
bool rollout_happens(const Spec *spec, size_t workload);
