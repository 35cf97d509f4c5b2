/* CPU and memory on their way to an autoscaler: the kubelet samples each pod, and metrics-server scrapes
 * those samples and serves the last two. */
#pragma once

#include "sim/engine/workload.h"

extern const Hooks RESOURCE_METRICS_HOOKS;

/* Starts scraping a workload, as if that had been going on before time 0. A second call does nothing. */
void resource_metrics_start(Workload *workload);

/* What metrics-server serves now for a Resource or ContainerResource metric: a sample for each pod. */
void resource_metrics_read(const Workload *workload, const HpaMetric *metric, HpaSample *samples);

/* For observers: the mean of a Resource metric over the ready pods that have a sample. */
MetricSample resource_metrics_mean(const Workload *workload, const HpaMetric *metric);

/* A sample of one container of a pod that has a pair of samples, in thousandths of a core or a byte. */
int64_t resource_metrics_container_milli(const Pod *pod, size_t container, ResourceKind resource);
