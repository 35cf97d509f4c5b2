/* What flow looks up for a workload in a network, where no table of one pod can know what its calls take.
 *
 * An operating point collects the steady seconds that have been simulated near one state of the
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
    double bunched;    /* the utilization by calls that come in bunches, summed over it and its callees */
    double settling_s; /* of its queues and those of its callees, and at least its latency */
} Estimate;

typedef struct OperatingPoint OperatingPoint;

OperatingPoint *operating_point_new(const Estimate *at, size_t edge_count);
void operating_point_free(void *element);

/* 0 at its centre, and over 1 where it does not serve. */
double operating_point_distance(const OperatingPoint *point, const Estimate *now);

/* Around a simulated step of the workload's node, whose latencies must have been taken before.
 * Returns how many requests were served. */
void operating_point_begin_step(OperatingPoint *point, NetworkNode *node);
double operating_point_end_step(OperatingPoint *point, const NetworkNode *node, const Estimate *now,
                                double span_s);

/* False once it has seen a request fail or a call come near its timeout. It is then never known. */
bool operating_point_is_safe(const OperatingPoint *point);

/* Whether it has at least so many requests and that standard error, and is safe. */
bool operating_point_is_known(const OperatingPoint *point, double requests, double error);

/* For a known one. The state is valid until it is measured again. */
const SteadyState *operating_point_state(OperatingPoint *point);
double operating_point_scale(const OperatingPoint *point, const Estimate *now);

/* Its measured mean latency over the estimated one, which takes the arrivals to be those of the tables. */
double operating_point_excess(const OperatingPoint *point);

/* For each request, by edge. */
const CallTotals *operating_point_calls(const OperatingPoint *point);

/* The requests that it has stood for, simulated or not. */
double *operating_point_use(OperatingPoint *point);
