/* One workload's entry under `apps`, with what "*" gives it. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* A reference to the workload's entry laid over "*", table by table; NULL if there is neither. */
const Value *app_settings_merge(const Field *apps, const char *workload);

/* The keys that need no admitted pod, but for `load`. */
void app_settings_read(WorkloadSpec *workload, const Field *app);
