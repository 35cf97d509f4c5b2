/* The CPU that a pod's containers use: what they burn whatever the load, what requests add, and what limits
 * leave of both. */
#pragma once

#include "sim/engine/workload.h"

/* The CPU requests of the containers that keep running, or the pod's own; 0 without any. */
int64_t usage_request_milli(const PodTemplate *template);

/* Idle and start-up CPU of a running pod, now. */
double usage_fixed_cores(const Pod *pod);

/* A running pod as its requests find it, now. */
TrafficPodState usage_traffic_state(const Pod *pod);

/* What its requests had used by a whole second in the recent past, or before the run. */
TrafficUsage usage_counter(const Pod *pod, TimeMs at_ms);

/* A container's mean CPU over a span in which the pod's requests used `used`. */
double usage_container_cores(const Pod *pod, size_t container, TrafficUsage used, TimeMs from_ms,
                             TimeMs to_ms);

/* The same for a pod of this shape that has started, given what its requests use each second. */
double usage_steady_cores(const AppSpec *app, const PodTemplate *template, size_t container,
                          TrafficUsage per_second);
