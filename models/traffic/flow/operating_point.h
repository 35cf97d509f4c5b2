/* What flow looks up for a workload in a network, where no table of one pod can know what its calls take.
 *
 * An operating point collects the steady seconds that the run itself has simulated near one state of the
 * workload. Once they give its mean latency precisely enough, it stands in for further such seconds. So
 * whatever couples the workloads is in it: held workers, pools, and calls that come in bunches. An estimate
 * of the latency says what is near, and bridges the gap. */
#pragma once

#include "models/traffic/flow/latency_sample.h"
#include "models/traffic/requests/network.h"

/* The state of a workload in one second, as far as arithmetic and the tables of one pod can tell. */
typedef struct {
    double rps;
    double latency_s; /* with its calls */
    double odds;      /* of its own utilization */
    double pod_rps;   /* that one pod can serve */
    double pods;
} Estimate;

/* One simulated step of the workload. */
typedef struct {
    double span_s;
    TrafficTotals before, after;
    const Histogram *latencies;
    const NetworkNode *node; /* whose peaks are those of the step */
    const CallTotals *calls; /* by edge, before the step */
    double settling_s;       /* of the network */
} MeasuredStep;

typedef struct OperatingPoint OperatingPoint;

OperatingPoint *operating_point_new(const Estimate *at, size_t edge_count);
void operating_point_free(void *element);

/* 0 at its centre, and over 1 where it does not serve. */
double operating_point_distance(const OperatingPoint *point, const Estimate *now);

void operating_point_measure(OperatingPoint *point, const Estimate *now, const MeasuredStep *step);

/* Whether it has at least so many requests and that standard error, and no call came near its timeout. */
bool operating_point_is_known(const OperatingPoint *point, double requests, double error);

/* For a known one. The state is valid until it is measured again. */
const SteadyState *operating_point_state(OperatingPoint *point);
double operating_point_scale(const OperatingPoint *point, const Estimate *now);

/* For each request, by edge. */
const CallTotals *operating_point_calls(const OperatingPoint *point);

/* The requests that it has stood for, simulated or not. */
double *operating_point_use(OperatingPoint *point);
