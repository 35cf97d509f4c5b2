/* Time passing for workloads that call each other. They are simulated together, or looked up together.
 *
 * flow looks a step up if each of them is steady by itself, and is at an operating point that is known and
 * clear of every limit. It never simulates a sample of their pods. */
#pragma once

#include "models/traffic/flow/operating_point.h"
#include "models/traffic/stepper.h"

typedef struct {
    Traffic *traffic;
    double own_load;
    int64_t burst;

    /* For flow alone. */
    Estimate estimate;
    double bunched_rps;    /* of calls that were sent at once, to it or further up */
    uint64_t plans;        /* of its lookup, when that was made */
    bool has_moved;        /* it was made anew in this step */
    GPtrArray *points;     /* of OperatingPoint */
    OperatingPoint *point; /* that is in use or being measured; or NULL */
    bool is_known;         /* that point, or it needs none */
    bool is_applied;       /* its lookup has that point */
    double requests;       /* in all steady steps */
    double steady_load;    /* its own, in the last step that was looked up */
    Histogram *latencies;  /* of simulated steps, until they are taken */
} GraphMember;

struct CallGraph {
    grefcount references;
    GraphMember *members; /* callers before their callees, as in the network */
    uint32_t count;
    Network network;
    TimeMs stepped_ms, simulates_until_ms, warmed_up_ms;
    bool simulating;
    bool estimated; /* the members' estimates are those of their plans, and steady */
    bool recovered; /* nothing is left of a warm-up, or of the backlog of a step that was not steady */
    double settling_s;
    double spare_effort; /* that measuring parts of it may still take, in requests */
};

static inline const ServerModel *graph_member_model(const GraphMember *member)
{
    return dispatcher_model(&member->traffic->dispatcher);
}

static inline uint32_t graph_callee_index(const CallGraph *graph, const Edge *edge)
{
    return (uint32_t)(edge->callee - graph->network.nodes);
}

void call_graph_unref(CallGraph *graph);

/* As those of stepper.h. */
void call_graph_start(CallGraph *graph);
void call_graph_step_to(CallGraph *graph, TimeMs to_ms);
void call_graph_simulate(CallGraph *graph);

/* That member has a new model. */
void call_graph_configure(CallGraph *graph, Traffic *traffic);

void call_graph_take_latencies(CallGraph *graph, const Traffic *traffic, Histogram *latencies);
