/* What findings and explanations work out about an HPA's metrics. Amounts are in thousandths, as in the
 * controller. */
#pragma once

#include "models/base/quantity.h"
#include "sim/spec/format.h"
#include "sim/spec/spec.h"

/* The share of a ceiling that a suggested target aims at. */
#define SUGGESTED_SHARE 0.7
#define MOST_TARGET_PERCENT 80 /* that a fix suggests */

/* Whether a resource metric reads this container. */
bool metric_reads(const HpaMetric *metric, const Container *container);

/* A figure in the unit of the metric's target: "70%", "250m", "1.5Gi". */
ShortText format_metric(const HpaMetric *metric, double amount);
QuantityText metric_target_as_written(const HpaMetric *metric, int64_t target);

/* The least target that is not below `amount` and that someone would write. */
int64_t metric_round_up(const HpaMetric *metric, double amount);

/* What a pod uses of a resource when it is on target; NAN if the metric cannot be read. */
double metric_target_usage(const HpaMetric *metric, const WorkloadSpec *workload,
                           const Kubernetes *kubernetes);

/* What a pod uses of that resource with no load. */
double metric_idle_usage(const HpaMetric *metric, const WorkloadSpec *workload);

/* The pods that hold a CPU metric on target under a steady load; NAN for other metrics, or if none do. */
double metric_pods_for_cpu(const HpaMetric *metric, const WorkloadSpec *workload,
                           const Kubernetes *kubernetes, double rps);

/* The pods that a steady load calls for: by the CPU target if there is one, and with room to spare in any
 * case. Unlike the HPA's proposal, this is neither capped by a limit nor inflated by a backlog. */
double workload_pods_for_load(const WorkloadSpec *workload, const Kubernetes *kubernetes, double rps);

/* The requests in flight at which a pod has no worker or CPU to spare, by Little's law. */
double workload_inflight_when_full(const WorkloadSpec *workload);
