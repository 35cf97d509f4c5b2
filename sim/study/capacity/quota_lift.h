/* How far a namespace's ResourceQuotas must be raised. */
#pragma once

#include "sim/input/documents.h"
#include "sim/record/result.h"

/* Settings that make room, in the workload's namespace, for `growth` times the most pods that each workload
 * there asked for in the run. A hard limit that has that room already is left alone. */
GStrv quota_lift_settings(const Documents *documents, const Result *result, const WorkloadSpec *workload,
                          double growth);
