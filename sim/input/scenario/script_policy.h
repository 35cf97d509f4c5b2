/* An app's `autoscaler`: a function in Lua that takes the place of the workload's HPAs. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* After the app's other keys, and every other autoscaler, are read. */
void script_policy_read(Spec *spec, WorkloadSpec *workload, const Field *app);
