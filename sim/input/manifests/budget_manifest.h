/* PodDisruptionBudgets, tied to the workloads whose pods they select. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* Takes the next place in spec->budgets, and adds it to the written template of each such workload. */
void budget_manifest_read(Reading *reading, const Field *object);
