/* Time passing for one workload's traffic, and the choice between simulating a step and looking it up.
 *
 * A step ends at each whole second, burst and change. A simulated second meets the same requests in both
 * engines, as their draws depend on nothing but the seed and the second. */
#pragma once

#include "models/traffic/flow/lookup.h"
#include "models/traffic/flow/sampling_noise.h"
#include "models/traffic/load_reader.h"
#include "models/traffic/pod_groups.h"

/* How far the load may have moved within the time that one request takes. */
#define STEADY_CHANGE 0.1
/* Where an autoscaler follows what is in flight, more noise than this moves it by its rare peaks. */
#define STEADY_INFLIGHT_NOISE 0.25

/* A warm-up lasts for so many requests' times, and one settling time. By then a busy queue that began empty
 * has 94% of its steady length (reflected Brownian motion). It also lasts as long as the slowest request that
 * was looked up, since a heavy tail has much of what is in flight. */
#define WARM_UP_SERVICES 6.0

typedef struct CallGraph CallGraph;

struct Traffic {
    CallGraph *graph; /* which steps it, if it calls or is called; else NULL */
    TrafficEngine engine;
    TimeMs now_ms, stepped_ms, duration_ms;
    bool started, simulating;
    bool scales_on_inflight;
    bool knows_pods;                /* in a graph: each endpoint has its `pod` */
    TimeMs simulates_until_ms;      /* at least */
    double steady_utilization;      /* of the fullest pod, in the last step that was looked up */
    double settled_rps;             /* the load as the requests in flight have followed it */
    double service_s, capacity_rps; /* of the routed pods: the longest, and the sum */
    double burst_owed;              /* what rounding the impulses has left over */
    uint64_t key;
    Random noise;
    UsageNoise usage_noise;
    PodGroups groups;
    Lookup lookup; /* under flow */
    LoadReader load;
    Dispatcher dispatcher;
};

void stepper_start(Traffic *traffic);
void stepper_step_to(Traffic *traffic, TimeMs to_ms);

/* Gives the servers requests of their own, if they have none because the last step was looked up. */
void stepper_simulate(Traffic *traffic);

/* The parts of a step that a call graph shares. */
double stepper_warm_up_s(double service_s, double settling_s, double slowest_s, double simulated_rps);
void stepper_take_up_changes(Traffic *traffic);
void stepper_reseed(Traffic *traffic);
int64_t stepper_take_burst(Traffic *traffic);

static inline void stepper_refresh(Traffic *traffic)
{
    if (traffic->dispatcher.stale) {
        stepper_take_up_changes(traffic);
    }
}
