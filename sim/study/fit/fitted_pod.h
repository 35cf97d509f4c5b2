/* One pod with the fitted CPU costs and no I/O wait. How long its requests take, queue and quota included, is
 * measured with the traffic model on a fixed seed, so it is what a run would give, and always the same. */
#pragma once

#include "models/base/histogram.h"
#include "models/traffic/capacity.h"
#include "models/traffic/totals.h"
#include "sim/study/fit/fit_estimate.h"

enum {
    FITTED_POD_LOADS = 15,
    FITTED_POD_REQUESTS = 65536, /* the mean of M/M/1 at half of its capacity is then good to 2% */
};

typedef struct {
    ServerModel model;
    TrafficPodState state;
    double capacity_rps;
    double mean_s[FITTED_POD_LOADS]; /* at evenly spaced loads; 0 until measured */
} FittedPod;

/* Fixed at a `cv` of 0, exponential at 1, else lognormal. */
Dist fitted_cost(double mean_s, double cv);

FittedPod fitted_pod(const Evidence *evidence, const Fit *fit);

/* Adds the latencies at a rate above 0 and below its capacity, of about so many requests. */
TrafficTotals fitted_pod_measure(const FittedPod *pod, double rps, double requests, Histogram *latencies);

/* The mean latency, interpolated between a few measurements. */
double fitted_pod_mean_s(FittedPod *pod, double rps);
