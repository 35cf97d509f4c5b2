/* From a workload's measurements to a model of it that has passed a test on the last third of them. */
#pragma once

#include "sim/input/live/collect.h"
#include "sim/study/scan/scan_split.h"
#include "sim/study/scan/scan_workload.h"

/* Fills in the workload as far as its fit, and takes the measurements out of `collected`. Returns inputs that
 * replay the measured load through the model; or NULL, with the workload's `why`, if it cannot be trusted. */
Inputs *scan_model(ScanWorkload *workload, Slice *slice, Collected *collected, const ScanPlan *plan);
