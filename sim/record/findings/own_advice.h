/* Fixes are written as settings of an HPA. These reword them for a workload that Knative or a function
 * steers. */
#pragma once

#include "sim/spec/workload.h"

/* For the caller to free. Text for any other workload stays as it is. */
char *own_advice_text(const WorkloadSpec *workload, const char *text);

/* The same for a setting; NULL if the workload has none like it. */
char *own_advice_setting(const WorkloadSpec *workload, const char *setting);
