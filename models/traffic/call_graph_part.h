/* Measuring an operating point on a copy of the part of the call graph that shapes it, while the run's own
 * time stands still. The cost of a point then does not grow with the rest of the graph.
 *
 * The part has all that the workload calls, and its callers. It takes in the callers of any other member too,
 * unless that one is known to be as fast as under Poisson arrivals, which then stand in for them. */
#pragma once

#include "models/traffic/call_graph.h"

/* What a steady second adds to the graph's `spare_effort`. */
double graph_parts_allowance(const CallGraph *graph);

/* After graph_flow_find_points. Returns whether there were unknown points, and all are now known. */
bool graph_parts_measure(CallGraph *graph);
