/* Fixes are written once, for an HPA or a ScaledObject of the user's own. These put them in the terms of
 * whatever steers the workload, so that no fix names a setting that the workload does not have. */
#pragma once

#include "sim/spec/workload.h"

/* A sentence with the workload's own paths in it. For the caller to free. */
char *scaler_terms_sentence(const WorkloadSpec *workload, const char *sentence);

/* The same for "PATH=VALUE"; NULL if the workload has no setting like it. */
char *scaler_terms_setting(const WorkloadSpec *workload, const char *setting);

/* What to tell the user in place of such a setting, or NULL. */
const char *scaler_terms_lack(const WorkloadSpec *workload);
