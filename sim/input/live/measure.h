/* The measurements of one workload, from the metrics of cAdvisor, kube-state-metrics and its own pods. */
#pragma once

#include "sim/input/live/http.h"

#define MEASURE_STEP_S 60

typedef struct {
    HttpClient *client;
    char *cluster;                  /* a matcher and a comma, or "" */
    char *counter, *requests_query; /* the user's; at most one is not NULL */
    int64_t from_unix_s, to_unix_s; /* multiples of the step */
} MeasureSource;

/* As live_source_fetch(), for a target that has its namespace. */
Collected *measure_workload(const MeasureSource *source, const CollectTarget *target, GError **error);
