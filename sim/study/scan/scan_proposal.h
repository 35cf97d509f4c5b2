/* The settings that a scan proposes for a workload whose model has passed its test.
 *
 * `tune` searches them on a small budget. Whatever it finds, memory is no less than the measured peak and its
 * margin, and the settings as they are proposed have done no worse than today's over the whole period. */
#pragma once

#include "sim/study/scan/scan_workload.h"

/* `inputs` hold the workload alone, with its fitted values and its measured load. */
void scan_propose(ScanWorkload *workload, const Inputs *inputs, const ScanPlan *plan);
