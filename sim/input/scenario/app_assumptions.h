/* What a result says about an app's keys: the defaults that shaped it, and the keys that had no effect. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/input/document/remarks.h"

/* Adds an assumption that names the keys which mean nothing for this kind of app. */
void app_assumptions_list_ignored(Spec *spec, const WorkloadSpec *workload, const Field *app);

/* For a workload with a load: the defaults that shape its result, as "key value". */
void app_assumptions_list_defaults(Spec *spec, const WorkloadSpec *workload, const Field *app,
                                   Remarks *defaults);
