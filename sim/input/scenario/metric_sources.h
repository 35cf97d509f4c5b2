/* What each custom and external metric of an autoscaler measures: from the app's `metrics`, or else assumed
 * from its name. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/input/document/remarks.h"

/* By Signal, for those that a scenario can name; then NULL. */
extern const char *const SIGNAL_NAMES[];

/* Fills in the sources of the workload's HPAs, and adds what it assumed to `remarks`. */
void metric_sources_read(Spec *spec, WorkloadSpec *workload, const Field *app, Remarks *remarks);

/* Whether an autoscaler of the workload reads a custom or external metric of this name. */
bool metric_sources_has(const WorkloadSpec *workload, const char *name);

/* Whether it is an External metric named like a backlog of jobs. */
bool metric_sources_suggests_queue(const HpaMetric *metric);
