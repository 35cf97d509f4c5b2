/* The request counters and latency histograms of common meshes, proxies and frameworks. */
#pragma once

#include "sim/input/live/pod_history.h"

typedef struct {
    const char *counter;
    const char *matchers;  /* that leave only the requests that the pod served, each after a comma */
    const char *histogram; /* without _bucket; or NULL */
    double histogram_unit_s;
    const PodLabels *labels;
} RequestMetric;

/* An array of those that the pods have, the most telling first. With `only`, the name of a counter that must
 * outlive the array, it is that one or none. */
GArray *request_metrics_find(PodHistory *history, const char *only);

/* Patterns for pod_history.h, for the caller to free. */
char *request_metric_selector(const RequestMetric *metric);
char *request_metric_rate(const RequestMetric *metric);
char *request_metric_quantile_s(const RequestMetric *metric, const char *quantile);
