/* An app's `wake`, laid over what its route asks for, and the hold of the KEDA HTTP add-on. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* After the app's other keys and every other autoscaler. Where the workload has none of those, this puts the
 * proxy in front of it and generates its HPA; else the wish is only kept, for `two-autoscalers`. */
void wake_settings_read(Spec *spec, WorkloadSpec *workload, const Field *app);
