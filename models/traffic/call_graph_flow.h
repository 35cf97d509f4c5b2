/* What flow adds to a call graph: whether a step is steady, measuring it, and looking it up. */
#pragma once

#include "models/traffic/call_graph.h"

/* Sets each member's `estimate.rps` and `bunched_rps` from the loads of their own. */
void graph_flow_follow_calls(CallGraph *graph);

/* Whether every member is steady at that rate. Only then may the rest be called. */
bool graph_flow_is_steady(CallGraph *graph, double span_s);

/* Gives each member an operating point. Returns whether all are known and safe, and then their lookups have
 * them. */
bool graph_flow_find_points(CallGraph *graph);

/* Whether the member's point is known, with the margin that ends a measurement. */
bool graph_flow_has_measured(const CallGraph *graph, const GraphMember *member);

/* Whether what the servers hold is what they might hold at those points. */
bool graph_flow_matches_servers(const CallGraph *graph);

void graph_flow_look_up(CallGraph *graph, int64_t second, double span_s);

/* Around a simulated step. */
void graph_flow_begin_measuring(CallGraph *graph);
void graph_flow_end_measuring(CallGraph *graph, double span_s);
