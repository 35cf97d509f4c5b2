/* The HPAs of a workload: at each sync they are shown its pods and metrics, and their decision is applied. */
#pragma once

#include "sim/engine/workload.h"

void hpa_adapters_start(Workload *workload);
void hpa_adapters_reconfigure(Workload *workload);
void hpa_adapters_free(Workload *workload);

/* What the first HPA made of its first metric, in the units of its target, and the replicas that its metrics
 * asked for. Each is NAN where the last sync had none. */
typedef struct {
    double sees, proposes;
} HpaLastSync;

HpaLastSync hpa_adapters_last_sync(const Workload *workload);
