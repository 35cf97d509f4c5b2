/* The flow engine: rates and backlogs, stepped once a second and at each change or burst in between. */
#pragma once

#include "models/base/random.h"
#include "models/traffic/engine.h"
#include "models/traffic/flow/groups.h"
#include "models/traffic/load_reader.h"

typedef struct {
    Traffic traffic;
    Service service;
    TimeMs now_ms;
    TimeMs stepped_ms; /* less than a second before */
    Groups groups;
    double routed_pods;
    bool stations_are_stale; /* pods have changed since they were configured */
    Queue backlog;           /* of a queue workload, with all that its pulling pods hold */
    Station pullers;
    Line held; /* by the proxy */
    double latest_rps;
    Ledger ledger;
    Random noise;
    LoadReader load;
} Flow;

static inline bool flow_pulls(const Flow *flow, const TrafficPodState *pod)
{
    return flow->service.kind == SERVICE_QUEUE && pod->routed && pod->listening;
}

/* Steps to `to_ms`, which may lie between whole seconds. */
void flow_step_to(Flow *flow, TimeMs to_ms);

/* At time 0: fills the pods as that second's load would have. */
void flow_settle(Flow *flow);

void flow_configure_pullers(Flow *flow);

/* Requests with a caller, and those of them that have not begun. */
double flow_inflight(const Flow *flow);
double flow_waiting(const Flow *flow);
