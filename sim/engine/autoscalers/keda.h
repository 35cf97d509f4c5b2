/* What a workload's ScaledObject offers to others: the metrics of its HPA, and a way to push activity. */
#pragma once

#include "sim/engine/workload.h"

/* The value of the trigger at `index` as KEDA's metrics server gives it to the HPA; NAN for an error. */
double keda_serve_metric(const Workload *workload, size_t index);

/* A trigger says between two polls that it is active. */
void keda_push_activity(Workload *workload);
